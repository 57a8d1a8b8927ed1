import gc

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# The caches of sympy and the engines are large and live long, so collecting often finds little.
gc.set_threshold(200_000, 20, 100)
