"""Reduces one function to its summary."""

from itertools import pairwise

from irlens.closures import llgo
from irlens.closures.defers import match_defers
from irlens.closures.evaluation import Evaluator, Plan
from irlens.closures.go_words import Followed, followed_words
from irlens.closures.idioms import UnitReader, is_barrier
from irlens.closures.models import Arguments, Model, inert, model_of
from irlens.closures.recorder import DATA, NULL, UNSET, Words
from irlens.closures.stubs import forwarding_summary
from irlens.closures.summary import Call, Facts, Summary
from irlens.program.cfg import dominators_first
from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement
from irlens.syntax.outline import Item, keep_parse
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.types import Signature

_MOST_PLANS = 16_000


class _Summariser(Evaluator):
    def __init__(self, code: Code, layout: Layout) -> None:
        super().__init__(code, layout)
        self.direct: dict[tuple[str, Signature], None] = {}
        self.tail_calls: list[int] = []
        self.receivers: set[int] = set()
        self.frees: list[Statement] = []
        self.indirect: dict[Statement, int] = {}
        self.optimised = "local_unnamed_addr" in code.header.shape.flags

    def plan(self, shape: Shape) -> Plan:
        if shape.callee is None:
            return super().plan(shape)
        return _Summariser._call, (followed_words(shape.type, self.layout), self.with_pieces(shape))

    def summary(self) -> Summary:
        code, header = self.code, self.code.header
        parameters, env = self._parameters()
        plans: dict[Shape, Plan] = self.layout.plans
        if len(plans) > _MOST_PLANS:
            plans.clear()
        for block in dominators_first(code):
            self.awaits_method = False
            self.temporaries.forget()
            for one in code.instructions[block.first : block.end]:
                method, needs = plans.get(one.shape) or plans.setdefault(one.shape, self.plan(one.shape))
                if method:
                    self.at = one.index
                    method(self, one, needs)
        for value in header.shape.extras:
            self.escape(*self.words(header, value))
        self.close_phis()
        self.close_pieces()
        pops = self._match_pops() if self.frees else ()
        if self.indirect:
            self._read_units()
        if self.written:
            self._mark_unset_halves()
        pairs = self.pairs()
        self.drop_dead_slots()
        facts = Facts(
            header.shape.signature,
            bool(header.shape.error),
            tuple(self.direct),
            False,
            len(self.origins),
            parameters,
            env,
            self.results,
            tuple([(term[0], name) for name, term in self.addresses.items()]),
            tuple([(node, *described) for node, described in self.objects.items()]),
            tuple(self.copies),
            tuple(self.loads),
            tuple(self.stores),
            tuple(self.itabs),
            tuple(self.escapes),
            tuple(self.unknowns),
            tuple(self.calls),
            pairs,
            self.possible_pairs(),
            self._half_filled() if self.objects else (),
            tuple(self.tail_calls),
            pops,
            self.unfolded,
            self.optimised,
            self.unread,
            self.allocations,
        )
        return Summary(facts, tuple(self.origins), len(code.instructions))

    def _parameters(self) -> tuple[tuple[int, ...], int]:
        signature, ordinary, env = self.code.header.shape.signature, [], 0
        for position, (name, parameter) in enumerate(zip(self.code.parameters, signature.parameters)):
            self.values[name] = self.fresh_words(followed_words(parameter.type, self.layout))
            nodes = [term[0] for term in self.values[name]]
            if "byval" in parameter.attributes:
                self.in_frame.update(nodes)
            if position == signature.env_index and nodes:
                env = nodes[0]
            if position != signature.env_index or not signature.hidden:
                ordinary += nodes
        return tuple(ordinary), env

    def _call(self, one: Statement, needs: tuple[Followed, tuple[Value, ...]]) -> None:
        shape, name, (result, pieces) = one.shape, one.callee, needs
        assert shape.callee
        model = None
        self.temporaries.forget()
        if name:
            self.direct[name, shape.signature] = None
            model = model_of(name)
        if model is inert:
            if name.endswith(llgo.DEFER_RECORD_FREED):
                self.frees.append(one)
            return
        given = [self.leaving(one, value) for value in shape.operands]
        if pieces:
            self.hand_over(one, pieces)
        if "tail" in shape.flags or "musttail" in shape.flags:
            self._note_tail_call(one, given)
        if model:
            self._apply(model, one, given, len(result))
        elif is_barrier(one):
            self.values[one.result] = given[0]
        elif shape.callee.kind == "asm":
            self._opaque(one, len(result))
        else:
            self._record_call(one, given, result)

    def _record_call(self, one: Statement, given: list[Words], result: Followed) -> None:
        signature, callee = one.shape.signature, one.shape.callee
        assert callee
        env = given[signature.env_index][0] if signature.could_take_env and given[signature.env_index] else DATA
        if self.objects:
            self.filled.update(
                [words[0][0] for words in given if len(words) == 1 and (one.callee or words[0] is not env)]
            )
        if signature.hidden:
            del given[signature.env_index]
        terms = [term for words in given for term in words]
        if NULL in terms:
            for before, term in pairwise(given):
                if term == (NULL,) and len(before) == 1:
                    self.null_after(before[0])
        arguments = tuple(map(self.node, terms))
        self.values[one.result] = self.fresh_words(result)
        results = tuple([term[0] for term in self.values[one.result]])
        is_null = env == NULL or bool(env == UNSET and one.callee)
        call = Call(self.fresh(), one.callee, signature, arguments, results, self.node(env), null_env=is_null)
        if not call.callee:
            code = self.words(one, callee)[0]
            call = call._replace(code=self.node(code), form="interface" if env[0] in self.receivers else "")
            if env == UNSET and code[0]:
                call = call._replace(env=self.new_object("unset")[0])
            self.indirect[one] = len(self.calls)
        self.calls.append(call)

    def _apply(self, model: Model, one: Statement, given: list[Words], count: int) -> None:
        arguments, output = Arguments([], []), None
        for value, words in zip(one.shape.operands, given):
            if value.pointee and words and "sret" in value.attributes:
                output = words[0], value.pointee
                continue
            if value.pointee and words and "byval" in value.attributes:
                words = self.load_all(words[0], self.layout.words(value.pointee))
            arguments.words.extend(words)
            arguments.numbers.extend([value.number] * len(words))
        made = model(self, arguments)
        if output:
            self.filled.add(output[0][0])
            self.write(output[0], made, output[1], followed_words(output[1], self.layout))
        self.values[one.result] = (*made, *[DATA] * count)[:count]
        if one.callee.endswith(llgo.RECEIVER_OF):
            self.receivers.add(made[0][0])
            self.awaits_method = True

    def _note_tail_call(self, one: Statement, given: list[Words]) -> None:
        passed = [words for value, words in zip(one.shape.operands, given) if "byval" not in value.attributes]
        # An env on the heap leads to its captured cells.
        terms = [term for words in passed for term in words]
        envs = [term for term in terms if self.objects.get(term[0], ("",))[0] == "heap"]
        terms += [term for env in envs for words, _, _ in self.written.get(env[0], {}).values() for term in words]
        in_frame = any(term[0] in self.in_frame for term in terms)
        if in_frame and not one.callee.startswith("llvm."):
            self.tail_calls.append(self.fresh())
        self.optimised = self.optimised or not llgo.is_stub(self.code.header.result)

    def _match_pops(self) -> tuple[int, ...]:
        """Makes each pop read its own record. Returns the nodes that it reads."""
        records = {pop.index: self.values[name][0][0] for pop, name in match_defers(self.code, self.frees).items()}
        read = []
        for position, (node, _, offset, stride) in enumerate(self.loads):
            if record := records.get(self.origins[node]):
                self.loads[position] = node, record, offset, stride
                read.append(node)
        return tuple(read)

    def _read_units(self) -> None:
        reader, calls = UnitReader(self.code, self.layout), self.calls
        units = [reader.read(one) for one, position in self.indirect.items() if not calls[position].form]
        for unit in units:
            position = self.indirect[unit.call]
            calls[position] = calls[position]._replace(form=unit.form, shielded=reader.is_shielded(unit))
        for unit in units:
            if unit.plain_edge:
                position, other = self.indirect[unit.call], self.indirect[unit.plain_edge]
                calls[position] = calls[position]._replace(plain_edge=calls[other].site)
                calls[other] = calls[other]._replace(form="plain-edge")

    def _half_filled(self) -> tuple[int, ...]:
        return tuple(
            [
                node
                for node, (_, size) in self.objects.items()
                if size == 2 * self.word
                and node not in self.zeroed
                and node in self.shared
                and sum(len(words) for words, _, _ in self.written.get(node, {}).values()) < 2
            ]
        )

    def _mark_unset_halves(self) -> None:
        """Marks a word that is read from a private two-word object whose other word alone is ever written."""
        for node, base, offset, stride in self.loads:
            stored = self.written.get(base, {})
            if (
                len(stored) == 1
                and not stride
                and base not in self.shared
                and base not in self.filled
                and self.word - offset in stored
            ):
                is_half = self.layout.size(stored[self.word - offset][1]) == self.word
                if is_half and self.objects.get(base, ("", 0))[1] == 2 * self.word:
                    self.at = self.origins[node]
                    self.copy(node, self.new_object("unset"))


def summarise(item: Item, layout: Layout) -> Summary:
    if item.kind == "define" and llgo.stubbed(item.name) and (summary := forwarding_summary(item, layout)):
        return summary
    code = Code(item.text)
    header = code.header.shape
    if not code.instructions or header.opcode != "define":
        return Summary(Facts(header.signature, bool(header.error)))
    summary = _Summariser(code, layout).summary()
    # Checks and rewrites come back to these. Any other parse would only take memory.
    if summary.facts.pairs or llgo.is_literal(item.name) or any(call.form == "paired" for call in summary.facts.calls):
        keep_parse(item, code)
    return summary
