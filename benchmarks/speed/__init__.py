"""Times each feature beside its fastest peer. Run ``python -m benchmarks.speed --help``.

`rows` is the table of comparisons. Each contender is a function of `ours` or `peers` that takes the number of threads
and its arguments, does whatever is not timed, and returns the work. `worker` times it in a process of its own.
"""
