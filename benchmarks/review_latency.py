"""Time a review session: retraining against a full build, and the wait for the next question."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from tempfile import TemporaryDirectory

from suite import create_parser, print_table, read_suite
from timing import measure_call

import tagferry
from tagferry.review.server.views import describe_question

QUESTION_COUNT = 50
THINKING_SECONDS = 0.1
HEADER = (
    "Language", "Build (s)", "Retraining (s)", "Ratio", "Ratio of CPU time",
    "Answer, idle (ms)", "Answer during retraining, median (ms)", "Maximum (ms)",
)  # fmt: skip


def answer_question(session):
    """Save an answer and prepare the next question, as the app does. Return the seconds taken."""
    (query,) = session.select_queries(1)
    tags = describe_question(session, query)["suggestion"]
    start = time.perf_counter()
    session.add_annotation(query, tags)
    describe_question(session, session.select_queries(1)[0])
    return time.perf_counter() - start


def measure_times(function):
    """Return the wall seconds and the CPU seconds of a call."""
    start = time.process_time()
    return measure_call(function)[0], time.process_time() - start


def measure_language(language):
    """Return a row of the table. The session comes first, so that the kernels are loaded."""
    with TemporaryDirectory() as directory, ThreadPoolExecutor(1) as executor:
        session = tagferry.ReviewSession(directory, **language.get_options())
        idle = [answer_question(session) for _ in range(QUESTION_COUNT)]
        retraining, retraining_cpu = measure_times(session.train)
        build, build_cpu = measure_times(language.build)
        answer_question(session)
        training, busy = executor.submit(session.train), []
        while not busy or not training.done():
            time.sleep(THINKING_SECONDS)
            busy.append(answer_question(session))
    figures = build, retraining, retraining / build, retraining_cpu / build_cpu
    latencies = median(idle), median(busy), max(busy)
    return language.name, *(f"{n:.2f}" for n in figures), *(f"{1000 * n:.0f}" for n in latencies)


if __name__ == "__main__":
    arguments = create_parser(__doc__).parse_args()
    print_table(HEADER, map(measure_language, read_suite(arguments.suite, arguments.only)))
