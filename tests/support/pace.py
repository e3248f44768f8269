"""A machine of a made-up speed, for the starters that fit a study to their minutes."""

from goodtok.training.operations import equivalent_shape, training_operations


class Pace:
    cores, threads, jobs_at_once, start_seconds, on_gpu, speed = 2, 1, 2, 5, False, 5e10

    def __init__(self, *_):
        pass

    def step_seconds(self, architecture, recipe, entries):
        operations = training_operations(
            recipe, equivalent_shape(architecture), recipe.sampled_entries or entries
        )
        return sum(operations) / recipe.phases[0].steps / self.speed
