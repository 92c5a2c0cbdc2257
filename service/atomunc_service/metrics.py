"""Prometheus metrics. They all live in the front process, so one scrape covers every worker.

No label holds a caller's text: routes are templates, and a model is named only once the store
has resolved it.
"""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics

from atomunc_core.notices import ERROR_CODES, WARNING_CODES

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
MOLECULES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
RATIOS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 16, 64)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()
        self.registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"atomunc_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"atomunc_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str, edges: tuple[float, ...], *labels: str) -> Histogram:
            return Histogram(f"atomunc_{name}", meaning, labels, buckets=edges, registry=registry)

        self.requests = counter(
            "requests_total", "HTTP requests; 499 means that the caller left.", "route", "status"
        )
        self.request_duration = histogram(
            "request_duration_seconds", "Time from a request's arrival to its reply's last byte.",
            SECONDS, "route",
        )  # fmt: skip

        self.queue_molecules = gauge("queue_molecules", "Molecules admitted and not yet answered.")
        self.queue_capacity = gauge("queue_capacity_molecules", "Molecules admitted before a 429.")
        self.abandoned = counter(
            "abandoned_molecules_total",
            "Molecules skipped because nobody waited for them any more.",
        )
        self.batch_molecules = histogram(
            "batch_molecules", "Molecules in one batch sent to a worker.", MOLECULES
        )
        self.batch_duration = histogram(
            "batch_duration_seconds", "Time that a worker spent on one batch.", SECONDS
        )
        self.workers = gauge("workers", "Worker processes that are up.")
        self.worker_restarts = counter("worker_restarts_total", "Workers that died or hung.")

        self.store_up = gauge("store_up", "1 if the store answered the last poll.")
        self.model_loaded = gauge(
            "model_loaded", "1 per loaded version; role is promoted or pinned.",
            "model", "version", "role",
        )  # fmt: skip
        self.model_stale = gauge(
            "model_stale", "1 while the promoted version is refused and an earlier one serves.",
            "model",
        )  # fmt: skip
        self.model_load_failures = counter(
            "model_load_failures_total", "Attempts to load a version that failed.", "model"
        )

        self.molecules = counter("molecules_total", "Molecules scored.", "model")
        self.structure_errors = counter(
            "structure_errors_total", "Structures refused, by error code.", "model", "code"
        )
        self.warnings = counter("warnings_total", "Warnings given, by code.", "model", "code")
        self.epistemic_ratio = histogram(
            "epistemic_ratio", "A molecule's epistemic variance over the model's held-out median.",
            RATIOS, "model", "target",
        )  # fmt: skip

    def start_at_zero(self, model: str) -> None:
        """`rate()` misses the first events of a series that has no sample before them."""
        self.molecules.labels(model)
        self.model_load_failures.labels(model)
        for code in ERROR_CODES:
            self.structure_errors.labels(model, code)
        for code in WARNING_CODES:
            self.warnings.labels(model, code)
