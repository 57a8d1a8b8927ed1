"""How an answer names the symbols that are not just positive."""

from typing import Any

from boundcalc.facts.symbol_domains import Domains
from boundcalc.report.document import Document, Inline, Paragraph, Styled, joined


def domains_json(domains: Domains | None) -> dict[str, Any]:
    if domains is None:
        return {}
    words = {name: domain.word for name, domain in domains.widened.items()}
    found = {"domains": words, "integers": sorted(domains.whole)}
    return {key: value for key, value in found.items() if value}


def domain_phrases(domains: Domains, why: bool = False) -> list[Inline]:
    """Such as "x is real", for each symbol. With `why`, an inferred domain names its source."""
    phrases: list[Inline] = []
    for name in sorted({*domains.widened, *domains.whole}):
        domain = domains.widened.get(name)
        word = domain.word if domain else "positive"
        if name in domains.whole:
            word = "whole, of any sign" if word == "real" else f"whole and {word}"
        source = f" (by {domain.why})" if why and domain and not domain.is_declared else ""
        phrases.append((domains.symbol(name), f" is {word}{source}"))
    return phrases


def domains_note(domains: Domains | None) -> Document:
    if not (phrases := domain_phrases(domains, why=True) if domains else []):
        return ()
    return (Paragraph(Styled(("Domains: ", joined(phrases, "; "), "."), "quiet")),)
