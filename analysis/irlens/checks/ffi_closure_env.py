"""libffi closures that are given an env in a stubless program."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.ffi.calls import thunks_at
from irlens.ffi.pairs import ThunkPair, thunk_pairs

CLOSURE_WITH_ENV = Rule(
    "ffi-closure-with-env",
    "warning",
    """The code of a libffi closure is paired with an env that is not null, in a stubless program.

    A libffi closure has its own user data and takes no env, so its funcval is `{code, null}`. A hidden env never
    reaches the handler. Under the explicit transport it is an error: the env is passed, and shifts every argument.
    """,
)
RULES = (CLOSURE_WITH_ENV,)


def _stubless_call(analysis: Analysis, pair: ThunkPair) -> Record | None:
    """A call that gets both words, which shows that they are a funcval."""
    envs = set(analysis.flow.held_at(pair.env))
    for record in analysis.calls.records:
        code, env = Site(record.function, record.call.code), Site(record.function, record.call.env)
        gets_code = record.transport not in ("", "stub") and pair.thunk in thunks_at(analysis, code)
        if gets_code and not envs.isdisjoint(analysis.flow.held_at(env)):
            return record
    return None


def check(analysis: Analysis) -> Iterator[Finding]:
    for pair in thunk_pairs(analysis):
        module, record = pair.code.function.module, _stubless_call(analysis, pair)
        abi, transport = analysis.abi(module)
        if record or (pair.is_value and abi == "stubless" and analysis.indexes[module].is_llgo):
            shifts = (record.transport if record else transport) == "explicit"
            effect = "is passed in front of the arguments" if shifts else "never reaches the handler"
            related = [Related(analysis.place(pair.thunk.key), "the libffi closure is made here")]
            related += [Related(analysis.place(record.site), "called here")] if record else []
            yield CLOSURE_WITH_ENV.at(
                pair.place,
                f"a libffi closure takes no env, so this one {effect}. Pair it with null, and use its user data.",
                *related,
                severity="error" if shifts else "",
            )
