"""The jobs, by a server's address."""

from functools import partial

from ltbias_gui.progress import quiet
from ltbias_gui.servers import comparison, diagnosis, logprobs
from ltbias_gui.servers.server import connect


def diagnose(url, plan, key="", progress=quiet):
    return diagnosis.diagnose(partial(connect, url, key), plan, progress)


def compare(url, plan, **options):
    *_, result = comparison.compare(connect(url), plan, **options)
    return result


def next_tokens(url, text, vocabulary):
    return logprobs.next_tokens(connect(url), text, vocabulary)
