import pyarrow

from ._data import Data, Source, paths_in, take_table
from ._job import Job, Progress
from ._library import call, library, path_list


def learn(data: Data, *, progress: Progress = None, **options: object) -> pyarrow.Table:
    """Recognises the device of each TAC in logs, captures or a table, as `tacit learn` does.

    With `db`, it adds the evidence to that repository and returns all of its answers. The IMEI and agent
    columns are found by name and content, unless `imei` and `agent` name them. `hosts` and `radio` name more
    evidence, and `add="all"` asks for the device's attributes.

    A long job shows its progress on a terminal or in a notebook. `progress` turns that on or off, or is a
    function of the bytes read, the bytes in all (0 when unknown) and the rows.
    """
    job = Job(options, progress)
    if (paths := paths_in(data)) is not None:
        return job.run(lambda: take_table(call("learn", *path_list(paths), job.options)))
    source = Source(data)

    def learn_from_stream() -> pyarrow.Table:
        learner = call("learner_new", job.options)
        try:
            call("learner_add_arrow", learner, source.stream)
            return take_table(call("learner_finish", learner))
        finally:
            library.tacit_learner_free(learner)

    with source.raising():
        return job.run(learn_from_stream)
