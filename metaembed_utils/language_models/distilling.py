"""Tuning new rows until the model does with one token (the student) what it did with the pieces (the teacher)."""

import math
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..feedback import progress
from .contexts import HELD_OUT, aligned, capitalised, contexts_of
from .measuring import evaluating

WORDS_AT_ONCE = 8
RIVALS = 4096  # the old tokens that a step scores: those that the teacher finds likeliest in its contexts
RATE = 0.4  # times the spread of the table's entries
STATE_WEIGHT = 3.0  # of the error in the hidden states, beside the cross-entropy
NAMING_WEIGHT = 5.0  # of the few tokens that name the word again, which alone tell it from a similar one


class Example(NamedTuple):
    """A context for each word, in the student's tokens, and what the teacher had at the end of each token."""

    ids: Tensor  # (words, tokens), padded with -1
    rivals: Tensor
    targets: Tensor  # (words, tokens, rivals + words): probabilities
    weights: Tensor  # (words, tokens)
    states: Tensor  # (words, tokens, layers, width)


def distil(
    model: Any,
    tokenizer: Any,
    spellings: list[str],
    rows: list[Tensor],
    texts: list[str],
    steps: int,
    seed: int,
) -> list[list[float]]:
    """Tune `rows`, (words, width) for each table, in place. Gives each word's divergence before and after."""
    rng, divergences, starts = random.Random(seed), [], range(0, len(spellings), WORDS_AT_ONCE)
    ticks = iter(progress(range(len(starts) * steps), "Distilling"))
    with evaluating(model), torch.no_grad():
        for start in starts:
            part = slice(start, start + WORDS_AT_ONCE)
            batch = _Batch(model, tokenizer, spellings[part], [one[part] for one in rows])
            rounds = contexts_of(spellings[part], model, tokenizer, texts, rng)
            held_out = [batch.example(one) for one in rounds[: len(HELD_OUT)]]
            before = batch.divergence(held_out)
            batch.tune([batch.example(one) for one in rounds[len(HELD_OUT) :]], steps, ticks)
            divergences += torch.stack([before, batch.divergence(held_out)], dim=1).tolist()
    return divergences


class _Batch:
    """A few words that are tuned together. Their rows stay outside the model, which is never changed."""

    def __init__(self, model: Any, tokenizer: Any, spellings: list[str], rows: list[Tensor]) -> None:
        self.model, self.tokenizer, self.spellings, self.rows = model, tokenizer, spellings, rows
        self.table, self.head = model.get_input_embeddings(), model.get_output_embeddings()
        self.pieces = tokenizer(spellings, add_special_tokens=False).input_ids
        self.first = max(tokenizer.get_vocab().values()) + 1  # word i is the student's token first + i

    def padded(self, texts: Any) -> Tensor:
        return pad_sequence([torch.tensor(text) for text in texts], True, -1).to(self.model.device)

    def teacher(self, texts: Any) -> tuple[Tensor, Tensor]:
        """The probabilities of the old tokens, and each layer's hidden states."""
        output = self.model(self.padded(texts).clamp(min=0), output_hidden_states=True, use_cache=False)
        return output.logits[..., : self.first].float().softmax(-1), torch.stack(output.hidden_states[1:], 2)

    def student(self, example: Example, rows: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The log-probabilities of the rivals and the new tokens, and each layer's hidden states."""
        ids, is_new = example.ids, example.ids >= self.first
        inputs = self.table(ids.clamp(0, self.first - 1))
        inputs[is_new] = rows[0][ids[is_new] - self.first].to(inputs)
        head = next(name for name, module in self.model.named_modules() if module is self.head)
        new = {"weight": rows[-1]} if self.head.bias is None else {"weight": rows[-2], "bias": rows[-1][:, 0]}
        swapped = {
            f"{head}.{name}": torch.cat([old.detach()[example.rivals], new[name].to(old)])
            for name, old in self.head.named_parameters()
        }
        options = {"inputs_embeds": inputs, "output_hidden_states": True, "use_cache": False}
        output = torch.func.functional_call(self.model, swapped, (), options, tie_weights=False)
        return output.logits.float().log_softmax(-1), torch.stack(output.hidden_states[1:], 2).float()

    def example(self, contexts: tuple[str, ...]) -> Example:
        """The teacher's predictions, with the probability of each whole word moved from its first piece."""
        words = range(len(contexts))
        spelt = [aligned(contexts[i], self.spellings[i], self.first + i, self.tokenizer) for i in words]
        students, teachers, ends = zip(*spelt, strict=True)
        ids, (p, states) = self.padded(students), self.teacher(teachers)
        at_ends = (torch.tensor(words)[:, None], self.padded(ends))
        old = p[at_ends] * (ids >= 0)[..., None]
        new, weights = old.new_zeros(*ids.shape, len(words)), old.new_ones(ids.shape)

        # The first piece may begin other words too. Where this word comes next, the teacher's text shows its
        # share. For the other places after the word, we ask about the one where that piece is likeliest.
        is_next = ids.roll(-1, dims=1) >= self.first
        elsewhere = ((ids >= self.first).cumsum(dim=1) > 0) & ~is_next
        asked = [ends[i][(old[i, :, self.pieces[i][0]] * elsewhere[i]).argmax()] + 1 for i in words]
        answers, _ = self.teacher([teachers[i][: asked[i]] + self.pieces[i] for i in words])
        for i, (piece, *rest) in enumerate(self.pieces):
            shares = elsewhere[i] * answers[i, asked[i] :][range(len(rest)), rest].prod()
            for place in is_next[i, :-1].nonzero():
                shares[place] = p[i, ends[i][place] + 1 :][range(len(rest)), rest].prod()
            new[i, :, i] = shares * old[i, :, piece]
            old[i, :, piece] *= 1 - shares
            name = self.tokenizer.encode(capitalised(self.spellings[i].strip()), add_special_tokens=False)
            weights[i, torch.isin(ids[i].roll(-1), ids.new_tensor([self.first + i, *name]))] = NAMING_WEIGHT
        rivals = p.sum(dim=(0, 1)).topk(min(RIVALS, self.first)).indices
        targets = torch.nn.functional.normalize(torch.cat([old[..., rivals], new], dim=-1), p=1, dim=-1)
        return Example(ids, rivals, targets, weights, states[at_ends].bfloat16())

    def divergence(self, examples: list[Example]) -> Tensor:
        """Each word's KL divergence from the teacher, in bits a token."""
        nats, count = torch.zeros(2, len(self.spellings), device=self.model.device)
        for one in examples:
            log_q, _ = self.student(one, self.rows)
            nats += torch.nn.functional.kl_div(log_q, one.targets, reduction="none").sum(dim=(1, 2))
            count += (one.ids >= 0).sum(dim=1)
        return nats / count / math.log(2)

    @torch.enable_grad()
    def tune(self, examples: list[Example], steps: int, ticks: Iterator[int]) -> None:
        # A text's first token is left out of these, since its states can be huge.
        seen = torch.cat([one.states[:, 1:][one.ids[:, 1:] >= 0] for one in examples])
        variance, scales = seen.var(dim=0).float() + 1e-12, self.scales(seen[:, -1].float())
        moves = [torch.zeros_like(one, requires_grad=True) for one in self.rows]
        optimiser = torch.optim.Adam(moves, betas=(0.8, 0.95))

        def moved() -> list[Tensor]:
            return [one + move @ scale for one, move, scale in zip(self.rows, moves, scales, strict=True)]

        for step in range(steps):
            example = examples[step % len(examples)]
            log_q, states = self.student(example, moved())
            errors = ((states - example.states) ** 2 / variance).mean(dim=(2, 3))[example.ids >= 0]
            loss = STATE_WEIGHT * errors.sum() - (example.weights[..., None] * example.targets * log_q).sum()
            for move, gradient in zip(moves, torch.autograd.grad(loss, moves), strict=True):
                move.grad = torch.nn.functional.normalize(gradient)  # so that no hard context drowns the rest
            optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
            optimiser.step()
            next(ticks)
        for one, tuned in zip(self.rows, moved(), strict=True):
            one.copy_(tuned.detach())

    def scales(self, states: Tensor) -> list[Tensor]:
        """For each table, the matrix that turns Adam's step into a row's. A bias keeps its guess.

        The last hidden states lean far in a few directions. A full step along one of these would swing the word's
        logit in every context at once, so an output row's step is shortened there.
        """
        strengths, directions = torch.linalg.eigh((states.T @ states).cpu())
        damping = directions * (1 + strengths / strengths.mean()) ** -0.5 @ directions.T
        reading, writing = (
            one.weight.detach()[::10].float().std(0).mean().item() for one in (self.table, self.head)
        )
        scales = [reading * torch.eye(len(damping)), writing * damping, torch.zeros(1, 1)]
        return [one.to(states) for one in scales[self.head.weight is self.table.weight :][: len(self.rows)]]
