"""A loaded ensemble, ready to predict."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np

from atomunc_core import features
from atomunc_core.applicability import Applicability
from atomunc_core.arrays import Floats, Ints, Weights, offsets_of
from atomunc_core.backends import make_backend, resolve_device
from atomunc_core.chunks import Chunk, ChunkReader
from atomunc_core.elements import SYMBOLS
from atomunc_core.ensemble import Factors, PerAtom, Totals, combine
from atomunc_core.environments import NEIGHBOURHOOD
from atomunc_core.errors import InvalidRequest
from atomunc_core.intervals import conformal_quantile, gaussian_scores, stretch
from atomunc_core.members import Members, MemberValues
from atomunc_core.notices import Notice
from atomunc_core.novelty import Familiarity, Novelty, Prior, prior_by_target
from atomunc_core.parameters import RAW, VARIANCE_LAYERS, network_shapes
from atomunc_core.predictions import AtomValues, Predictions
from atomunc_core.spec import Device, ModelIdentity, ModelSpec


class _Scored(NamedTuple):
    chunk: Chunk
    counts: Ints
    totals: Totals
    per_atom: PerAtom | None


class Model:
    def __init__(
        self,
        spec: ModelSpec,
        weights: Weights,
        identity: ModelIdentity,
        device: Device = "cpu",
        threads: int = 1,
    ) -> None:
        if threads < 1:
            raise InvalidRequest(f"threads must be at least 1, not {threads}.")
        self.spec = spec
        self.identity = identity
        self.device = resolve_device(device)
        self._weights = weights
        self._threads = threads

        architecture, targets = spec.architecture, spec.targets
        network = {name: weights[name] for name in network_shapes(architecture, len(targets))}
        backend = make_backend(architecture, network, self.device, threads)
        self._members = Members(
            architecture, weights, np.array([t.scale for t in targets]), backend
        )
        self._novelty = Novelty(weights)
        self._applicability = Applicability(targets)
        self._intercepts = np.array([target.intercept for target in targets])
        aleatoric = np.array([target.calibration.aleatoric_factor for target in targets])
        epistemic = np.array([target.calibration.epistemic_factor for target in targets])
        self._factors = Factors(aleatoric, epistemic * weights["disagreement"])
        self._prior = epistemic * weights["prior"]
        self._typical = np.array([target.calibration.typical_epistemic for target in targets])
        self._stretch_powers = np.array([target.calibration.stretch_power for target in targets])

    def __repr__(self) -> str:
        names = ", ".join(target.name for target in self.spec.targets)
        return f"<Model {self.identity}: {names}, on {self.device}>"

    def predict(
        self, smiles: str | Iterable[str | None], coverage: float = 0.9, atoms: bool = True
    ) -> Predictions:
        """Score each SMILES. One that cannot be scored gets NaN and an entry in `errors`.

        `coverage` is the fraction of measurements that should fall from `lower` to `upper`.
        """
        if not (isinstance(coverage, Real) and 0 < coverage < 1):
            raise InvalidRequest(
                f"coverage must be between 0 and 1, such as 0.9, not {coverage!r}."
            )
        if isinstance(smiles, bytes) or not isinstance(smiles, Iterable):
            raise InvalidRequest(f"Give a SMILES or a list of them, not {type(smiles).__name__}.")
        texts: list[str | None] = [smiles] if isinstance(smiles, str) else list(smiles)
        atoms = atoms and self.spec.architecture.readout == "atom"
        targets = self.spec.targets
        quantiles = np.array([conformal_quantile(t.calibration.scores, coverage) for t in targets])
        unsupported = self._unsupported(coverage, quantiles)

        reader = ChunkReader(texts, self.spec.featurizer)
        mean, aleatoric, epistemic = totals = np.full((3, len(texts), len(targets)), np.nan)
        sizes = np.zeros(len(texts), np.int64)
        atom_parts = []
        for chunk, counts, found, per_atom in self._score(reader, atoms):
            totals[:, chunk.rows] = found
            for molecule, warning in self._applicability.warnings(
                chunk, counts, found.mean, found.epistemic_variance
            ):
                reader.warnings[chunk.rows[molecule]] += (warning,)
            for row in chunk.rows if unsupported else ():
                reader.warnings[row] += unsupported
            if per_atom is not None:
                sizes[chunk.rows] = chunk.graphs.sizes
                elements = SYMBOLS[features.ELEMENT.read(chunk.graphs.atom_kinds)]
                atom_parts.append((chunk.input_indices, elements, counts[NEIGHBOURHOOD], *per_atom))

        total = aleatoric + epistemic
        half_width = quantiles * np.sqrt(total)
        half_width *= stretch(epistemic, self._typical, self._stretch_powers)
        return Predictions(
            smiles=texts,
            model=self.identity,
            targets=targets,
            coverage=float(coverage),
            mean=mean,
            aleatoric_variance=aleatoric,
            epistemic_variance=epistemic,
            total_variance=total,
            lower=mean - half_width,
            upper=mean + half_width,
            errors=reader.errors,
            warnings=reader.warnings,
            atom_values=AtomValues(*map(np.concatenate, zip(*atom_parts, strict=True)))
            if atom_parts
            else None,
            atom_offsets=offsets_of(sizes),
        )

    def uncalibrated(self) -> "Model":
        """The ensemble as training left it, with Gaussian intervals, for comparison."""
        weights = self._weights | {name: self._weights[RAW + name] for name in VARIANCE_LAYERS}
        weights.pop("element_noise", None)
        weights["prior"] = np.zeros_like(weights["prior"])
        weights["disagreement"] = np.ones_like(weights["disagreement"])
        raw = {
            "aleatoric_factor": 1.0,
            "epistemic_factor": 1.0,
            "stretch_power": 0.0,
            "scores": gaussian_scores(),
        }
        targets = tuple(
            target.model_copy(update={"calibration": target.calibration.model_copy(update=raw)})
            for target in self.spec.targets
        )
        spec = self.spec.model_copy(update={"targets": targets})
        return Model(spec, weights, self.identity, self.device, self._threads)

    def _score(self, chunks: Iterable[Chunk], atoms: bool) -> Iterator[_Scored]:
        """Each chunk is read while a GPU still works on the one before."""
        running: tuple[Chunk, Familiarity, Callable[[], MemberValues]] | None = None
        for chunk in chunks:
            familiarity = self._novelty.of(chunk.graphs)
            if running:
                yield self._finish(*running, atoms)
            started = self._members.start(chunk.graphs, familiarity.neighbourhoods)
            running = chunk, familiarity, started
        if running:
            yield self._finish(*running, atoms)

    def _finish(
        self, chunk: Chunk, seen: Familiarity, wait: Callable[[], MemberValues], atoms: bool
    ) -> _Scored:
        architecture, offsets = self.spec.architecture, chunk.graphs.atom_offsets
        prior = prior_by_target(seen, chunk.graphs, architecture.aggregation, self._prior)
        if architecture.readout == "molecule":
            whole = np.add.reduceat(prior.share, offsets[:-1])
            prior, offsets = Prior(whole, whole), np.arange(len(offsets))
        totals, per_atom = combine(wait(), offsets, prior, self._factors, atoms)
        totals.mean[:] += self._intercepts
        return _Scored(chunk, seen.counts, totals, per_atom)

    def _unsupported(self, coverage: float, quantiles: Floats) -> tuple[Notice, ...]:
        missing = np.isnan(quantiles)
        if not missing.any():
            return ()
        names = ", ".join(self.spec.targets[column].name for column in missing.nonzero()[0])
        message = (
            f"Calibration had too few rows for an interval of coverage {coverage:g} on {names}."
        )
        return (Notice("coverage_unsupported", message),)
