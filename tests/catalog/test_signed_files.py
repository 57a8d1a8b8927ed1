"""The key `domain` of a theorem file, in questions and in `verify`."""

import pytest

import boundcalc as bc

CITED = """
format = 1
[symbols]
x = { role = "variable", domain = "real" }
L = { role = "constant", domain = "real" }
k = { role = "constant", domain = "real", integer = true }
z = { role = "constant", domain = "nonnegative" }
p = { role = "constant" }
[results]
square = { quantity = "q", bound = "x^2 + 1/n" }
line = { quantity = "s", bound = "x" }
small = { quantity = "s", bound = "1/p" }
placed = { quantity = "s", derivation = "line(x=p)" }
limited = { quantity = "q", rate = "1/n", assume = ["k < 1"] }
root = { quantity = "q", bound = "sqrt(z) + p" }
"""


@pytest.fixture
def load(tmp_path):
    def loaded(entry=""):
        path = tmp_path / "own.toml"
        path.write_text(CITED + (entry and f'own = {{ quantity = "q", {entry} }}'))
        return bc.load(path)

    return loaded


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ('derivation = "square", bound = "(abs(x) + 1)^2"', "proved"),
        ('derivation = "square", bound = "(x + 1)^2"', "unsupported"),
        ('derivation = "line(x=k)", bound = "k^2"', "proved"),
        ('derivation = "line(x=z)", bound = "z^2"', "unsupported"),
        # A quantity may be negative if its bound may, or if it fills a real symbol.
        ('derivation = "exp(line)"', "proved"),
        ('derivation = "line^2"', "unsupported"),
        # A quantity of −2 is at most 1, and its square is not.
        ('derivation = "line(x=p)^2"', "unsupported"),
        ('derivation = "line^2", assume = ["x > 0"]', "unsupported"),
        ('derivation = "placed^2"', "unsupported"),
        ('derivation = "max(placed, 0)^2"', "proved"),
        ('derivation = "sqrt(square)"', "proved"),
        ('derivation = "square(x=small)"', "unsupported"),
        # An argument must lie in the domain, also where only its name passes it on.
        ('derivation = "root(z=x^2)", bound = "abs(x) + p"', "proved"),
        ('derivation = "root(p=x)"', "unsupported"),
        ('derivation = "lemB2", assume = ["n >= 2"]', "unsupported"),
        ('derivation = "lemB2", assume = ["n >= 2", "L > 0"]', "proved"),
        ('derivation = "limited", rate = "1/n"', "unsupported"),
        ('bound = "1 + exp(-x)", rate = "1"', "unsupported"),
        ('bound = "x/2", sharpens = "line"', "unsupported"),
    ],
)
def test_verify_covers_the_whole_domain(load, entry, status):
    assert bc.verify(load(entry).own).results[0].status == status


def test_questions_take_the_domains_of_the_file(load):
    paper = load()
    assert bc.evaluate(paper.square, x=-2, n=1).value == 5
    assert paper.square(x=-2, n=1).expr == 5
    assert bc.prove("line >= 0", load=paper).witness["x"] < 0
    assert bc.prove("line >= 0", load=paper, nonnegative="x").status == "proved"
    assert bc.prove("root(p=x) > 0", load=paper).status == "proved"
    with pytest.raises(bc.BoundcalcError, match="z cannot be -2: it is nonnegative"):
        paper.root(z=-2)
    assert "L is positive in lemB2" in bc.rate("lemB2", load=paper).warnings[0]


def test_an_assumption_that_suggests_another_domain_gets_a_warning(load):
    with pytest.warns(UserWarning, match='z was taken as nonnegative.*domain = "real"'):
        paper = load('bound = "z + x", assume = ["z > -1", "x > -1"]')
    assert paper.own.symbols["z"].is_nonnegative
