"""Which candidates are tried, in what order, and which one a job takes. Nothing here imports torch."""

from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean

from goodtok.config.recipes import Compute
from goodtok.training.autotune.record import OUT_OF_MEMORY, Candidate, Outcome
from goodtok.training.autotune.workload import Workload

# A smaller gain may be noise, and is not worth a less proven path.
LEAST_GAIN = 1.03
# Another run on the GPU also costs a core, memory and a place in the queue.
LEAST_SHARED_GAIN = 1.1
SHARED_RUNS = (2, 4, 6, 8)
# A shorter job is over before a search would be.
FEWEST_STEPS = 1000

Change = Callable[[Candidate], Candidate]


class Search:
    """It adds one thing at a time to the fastest so far. What is known is not measured again."""

    def __init__(
        self,
        workload: Workload,
        compute: Compute,
        known: Sequence[Outcome],
        measure: Callable[[Candidate], Outcome | None] = lambda _: None,
    ) -> None:
        self.workload, self.compute, self.measure = workload, compute, measure
        self.known = {outcome.candidate: outcome for outcome in known}
        # Only those that this config allows.
        self.seen: list[Outcome] = []
        self.best: Outcome | None = None
        size = compute.tokens_per_pass if workload.pretrains else compute.finetuning_tokens_per_pass
        fixed = size not in ("auto", None)
        self._start(may_shrink=not fixed)
        for change in self._changes():
            self._improves(change)
        while workload.pretrains and not fixed and self._improves(self._doubled):
            pass

    def choice(self, steps: Sequence[float]) -> Outcome | None:
        """The quickest way through so many steps of each length, with the time that compiling takes."""
        chosen = None
        for outcome in self.seen:
            if outcome.fault or outcome.candidate.runs > 1:
                continue
            if not chosen or outcome.seconds_for(steps) * LEAST_GAIN < chosen.seconds_for(steps):
                chosen = outcome
        return chosen

    def shared(self, most: int = SHARED_RUNS[-1]) -> Outcome | None:
        """The fastest candidate, with as many runs at once as pay."""
        best = self.best
        for runs in (runs for runs in SHARED_RUNS if runs <= most and not self.workload.pretrains):
            outcome = best and self._outcome(best.candidate.changed({"runs": runs}))
            if not (best and outcome and _gain(best, outcome) >= LEAST_SHARED_GAIN):
                break
            best = outcome
        return best

    def left_out(self) -> list[str]:
        return [f"{outcome.candidate}: it {outcome.fault}" for outcome in self.seen if outcome.fault]

    def _start(self, may_shrink: bool) -> None:
        workload, compute = self.workload, self.compute
        size = compute.pretraining_pass if workload.pretrains else compute.finetuning_tokens_per_pass
        while outcome := self._outcome(Candidate(tokens_per_pass=size, tf32=compute.tf32)):
            size = min(size or self._whole_batch, self._whole_batch) // 2
            if outcome.fault != OUT_OF_MEMORY or not may_shrink or size < max(workload.lengths):
                self.best = None if outcome.fault else outcome
                return

    def _changes(self) -> Iterator[Change]:
        compiles = self.compute.compile
        if self.workload.pretrains:
            if compiles:
                yield lambda base: base.changed({"compile": True})
            # Several processes exchange gradients inside the backward pass, which the search does not try.
            if compiles and self.compute.pretraining_gpus == 1:
                yield lambda base: base.changed({"compile": True}).adding("cuda_graphs")
            yield lambda base: base.adding("pad_vocabulary")
            yield lambda base: base.adding("prefetch")
            return
        if compiles:
            yield lambda base: base.adding("compile_finetuning")
            yield lambda base: base.adding("compile_finetuning", "cuda_graphs")
        if self.workload.mixed_precision:  # In fp32 it has no kernel to train with.
            yield lambda base: base.adding("varlen_attention")

    @property
    def _whole_batch(self) -> int:
        return self.workload.batch * max(self.workload.lengths)

    def _doubled(self, base: Candidate) -> Candidate:
        size = base.tokens_per_pass or self._whole_batch
        return base.changed({"tokens_per_pass": 2 * size}) if size < self._whole_batch else base

    def _improves(self, change: Change) -> bool:
        outcome = self.best and self._outcome(change(self.best.candidate))
        if improves := bool(self.best and outcome and _gain(self.best, outcome) >= LEAST_GAIN):
            self.best = outcome
        return improves

    def _outcome(self, candidate: Candidate) -> Outcome | None:
        outcome = self.known.get(candidate) or self.measure(candidate)
        if outcome and outcome not in self.seen:
            self.known[candidate] = outcome
            self.seen.append(outcome)
        return outcome


def _gain(old: Outcome, new: Outcome) -> float:
    return 0 if new.fault else geometric_mean(old.step_seconds) / geometric_mean(new.step_seconds)
