"""Our unpadded passes against the plain, padded transformers model."""

import copy
import random

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import (
    AutoTokenizer,
    BertForMaskedLM,
    BertForQuestionAnswering,
    BertForSequenceClassification,
    BertModel,
    get_linear_schedule_with_warmup,
)

from goodtok.config.recipes import Compute, Finetuning, Pretraining
from goodtok.models.attention import _attend
from goodtok.models.dropout import dropout
from goodtok.models.forward import encode
from goodtok.models.jagged import can_train, pack_jagged
from goodtok.models.loading import load_encoder, load_masked_lm
from goodtok.models.packing import pack
from goodtok.tasks import TASKS
from goodtok.tasks.records import read_examples
from goodtok.training.loop import Training
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.task_learner import TaskLearner

CLOSE = {"atol": 1e-4, "rtol": 1e-4}


def plain_encoder(checkpoint, device):
    return BertModel.from_pretrained(checkpoint, attn_implementation="eager").to(device)


def padded_pass(model, sequences, device):
    ids = pad_sequence([torch.tensor(sequence) for sequence in sequences], batch_first=True).to(device)
    mask = pad_sequence([torch.ones(len(sequence)) for sequence in sequences], batch_first=True).to(device)
    return model(input_ids=ids, attention_mask=mask), mask.bool()


def assert_same_gradients(ours, plain):
    wanted = {name: weight.grad for name, weight in plain.named_parameters() if weight.grad is not None}
    found = {name: weight.grad for name, weight in ours.named_parameters() if weight.grad is not None}
    assert max(gradient.abs().max() for gradient in wanted.values()) > 1e-2
    torch.testing.assert_close(found, wanted, **CLOSE)


def without_dropout(model):
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return model


@pytest.fixture
def tracing(device):
    """A CPU traces the same graphs as a GPU, but generates no code from them."""
    torch.compiler.reset()
    with torch.compiler.set_stance(force_backend="aot_eager" if device.type == "cpu" else None):
        yield


@pytest.mark.parametrize("bucketed", [False, True])
@pytest.mark.parametrize("packing", [pack, pack_jagged])
@pytest.mark.parametrize("seed", range(6))
def test_vectors_and_gradients(checkpoint, tokenizer, device, seed, packing, bucketed):
    draw = random.Random(seed)
    sequences = [draw.choices(range(1, len(tokenizer)), k=draw.randint(1, 64)) for _ in range(1 + 3 * seed)]
    total = sum(map(len, sequences))
    read = torch.tensor(draw.sample(range(total), draw.randint(1, total)), device=device)
    ours, plain = load_encoder(checkpoint).to(device), plain_encoder(checkpoint, device)
    found = encode(ours, packing(sequences, device, bucketed=bucketed), read)
    output, mask = padded_pass(plain, sequences, device)
    wanted = output.last_hidden_state[mask][read]
    torch.testing.assert_close(found, wanted, **CLOSE)
    direction = torch.randn(found.shape, generator=torch.Generator().manual_seed(seed)).to(device) / len(read)
    (found * direction).sum().backward()
    (wanted * direction).sum().backward()
    assert_same_gradients(ours, plain)


@pytest.mark.parametrize("bucketed", [False, True])
def test_a_jagged_batch_claims_no_sequence_longer_than_itself(bucketed):
    for lengths in [[length, *others] for length in range(1, 300) for others in ([], [2])]:
        batch = pack_jagged([[5] * length for length in lengths], torch.device("cpu"), bucketed=bucketed)
        assert batch.bounds.diff().max() <= batch.groups[0].length <= batch.bounds[-1]


def test_bucketed_shapes_recur():
    draw, shapes = np.random.default_rng(0), set()
    for _ in range(300):
        sequences = [[1] * min(200, 2 + int(length)) for length in draw.lognormal(2.8, 0.7, 32)]
        batch = pack(sequences, torch.device("cpu"), bucketed=True)
        shapes.add((len(batch.ids), len(batch.spread)))
        assert len(batch.ids) < 1.25 * sum(map(len, sequences))
    assert len(shapes) < 25


@pytest.mark.parametrize("packing", [pack, pack_jagged])
def test_the_backward_pass_uses_the_dropout_masks_of_the_forward_pass(checkpoint, device, packing):
    """Fused attention kernels draw their mask a second time."""
    packing = packing if can_train(device) else pack  # tests/gpu has flash attention, in bf16.
    bert, batch = (
        load_encoder(checkpoint).to(device).train(),
        packing([[5, 6, 7], list(range(8, 40))], device),
    )
    torch.manual_seed(0)
    direction, weight = torch.randn(35, 32).to(device), bert.encoder.layer[0].attention.self.value.weight

    def output():
        torch.manual_seed(1)
        return (encode(bert, batch, torch.arange(35, device=device)) * direction).sum()

    output().backward()
    step = 1e-3 * weight.grad / weight.grad.norm()
    weight.data += step
    above = output().item()
    weight.data -= 2 * step
    assert (above - output().item()) / 2e-3 == pytest.approx(weight.grad.norm().item(), rel=3e-3)


@pytest.mark.parametrize("task", TASKS)
def test_a_step_never_reads_a_value_from_the_device(checkpoint, tokenizer, datasets, task):
    """Meta tensors have no values, so whatever would make the host wait for a GPU fails."""
    splits = {"train": read_examples(datasets / task / "dev.jsonl", TASKS[task].record)}
    recipe = Finetuning(learning_rate=1, batch=4, length=64, epochs=1)
    objective = TaskLearner(TASKS[task], splits, load_encoder(checkpoint), tokenizer, recipe, 1, Compute())
    objective.model.train().to("meta")
    ((loss, _),) = objective.losses(0, 0)
    loss.backward()
    assert objective.bert.embeddings.word_embeddings.weight.grad.is_meta


def test_a_pretraining_step_never_reads_a_value_from_the_device(checkpoint, tokenizer, tokens):
    recipe = Pretraining(learning_rate=1, batch=6, phases=[{"steps": 1, "length": 16}], trains="everything")
    model = load_masked_lm(checkpoint).train().to("meta")
    ((loss, _),) = MaskedLanguageModelling(model, tokenizer, tokens, recipe, Compute()).losses(0, 0)
    loss.backward()
    assert model.bert.embeddings.word_embeddings.weight.grad.is_meta


def test_attention_with_dropout_is_the_plain_one_under_its_mask():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 2, 2, 5, 8)
    keys = (torch.arange(5) < torch.tensor([[5], [3]]))[:, None, None]
    weights = (query @ key.mT / 8**0.5).masked_fill(~keys, -torch.inf).softmax(-1)
    torch.manual_seed(1)
    mask = dropout(torch.ones_like(weights), 0.3, training=True)
    torch.manual_seed(1)
    torch.testing.assert_close(_attend(query, key, value, keys, 0.3), (weights * mask) @ value)


def test_dropout_has_the_right_rate_and_scale():
    torch.manual_seed(0)
    first, second = (dropout(torch.ones(1001, 999), 0.1, training=True) for _ in range(2))
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=1e-3)
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.9], abs=1e-4)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=1e-3)


def plain_parser_loss(plain, head, items, device):
    """The protocol's formulas, one sentence and one word at a time."""
    arcs, relations, one = [], [], torch.ones(1, device=device)
    for item in items:
        output, mask = padded_pass(plain, item.sequences, device)
        hidden = output.last_hidden_state[mask]
        nodes = torch.stack([output.pooler_output[0], *(hidden[a:b].mean(0) for a, b in item.spans)])
        for word, gold, name in zip(nodes[1:], item.example.heads, item.example.relations, strict=True):
            dependent = torch.cat([word, one])
            arcs.append(-(dependent @ head.arc @ nodes.T).log_softmax(0)[gold])
            scores = torch.einsum("i,rij,j->r", dependent, head.relation, torch.cat([nodes[gold], one]))
            relations.append(-scores.log_softmax(0)[head.labels.index(name)])
    return torch.stack(arcs).mean() + torch.stack(relations).mean()


@pytest.mark.parametrize("length", [64, 8])
def test_parser_loss_and_gradients(checkpoint, tokenizer, datasets, device, length):
    examples = read_examples(datasets / "udp/dev.jsonl", TASKS["udp"].record)[:5]
    torch.manual_seed(0)
    recipe = Finetuning(learning_rate=1, batch=1, length=length, epochs=1)
    head = TASKS["udp"].head()(32, examples, recipe).eval().to(device)
    assert head.relation.shape == (38, 33, 33)
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.05)
    twin, items = copy.deepcopy(head), head.items(examples, tokenizer)
    ours, plain = load_encoder(checkpoint).to(device), plain_encoder(checkpoint, device)
    found, wanted = head.loss(ours, items), plain_parser_loss(plain, twin, items, device)
    torch.testing.assert_close(found, wanted, **CLOSE)
    found.backward()
    wanted.backward()
    assert_same_gradients(ours, plain)
    assert_same_gradients(head, twin)


def test_sentiment_loss_and_gradients(checkpoint, tokenizer, datasets, device):
    examples = read_examples(datasets / "sa/dev.jsonl", TASKS["sa"].record)[:6]
    recipe = Finetuning(learning_rate=1, batch=1, length=14, epochs=1)
    torch.manual_seed(0)
    head = TASKS["sa"].head()(32, examples, recipe).eval().to(device)
    ours, plain = (
        load_encoder(checkpoint).to(device),
        BertForSequenceClassification.from_pretrained(checkpoint),
    )
    plain.classifier = copy.deepcopy(head.classifier)
    inputs = AutoTokenizer.from_pretrained(checkpoint)(
        [example.text for example in examples],
        padding=True,
        truncation=True,
        max_length=14,
        return_tensors="pt",
    )
    labels = torch.tensor([example.label == "positive" for example in examples], device=device).long()
    found, wanted = (
        head.loss(ours, head.items(examples, tokenizer)),
        plain.to(device)(**inputs.to(device), labels=labels).loss,
    )
    torch.testing.assert_close(found, wanted, **CLOSE)
    found.backward()
    wanted.backward()
    assert_same_gradients(ours, plain.bert)


def test_answer_loss_and_gradients(checkpoint, tokenizer, datasets, device):
    examples = read_examples(datasets / "qa/dev.jsonl", TASKS["qa"].record)[:6]
    torch.manual_seed(0)
    head = (
        TASKS["qa"].head()(32, examples, Finetuning(learning_rate=1, batch=1, length=64, epochs=1)).to(device)
    )
    ours, plain = load_encoder(checkpoint).to(device), BertForQuestionAnswering.from_pretrained(checkpoint)
    plain.qa_outputs = copy.deepcopy(head.edges)
    plain_tokenizer, losses = AutoTokenizer.from_pretrained(checkpoint), []
    for example in examples:
        # One at a time, since the plain loss would count padding among the positions.
        inputs, (answer,) = (
            plain_tokenizer(example.question, example.context, return_tensors="pt"),
            example.answers,
        )
        edges = [inputs.char_to_token(0, c, 1) for c in (answer.start, answer.start + len(answer.text) - 1)]
        start, end = torch.tensor(edges, device=device)[:, None]
        losses.append(plain.to(device)(**inputs.to(device), start_positions=start, end_positions=end).loss)
    found, wanted = head.loss(ours, head.items(examples, tokenizer)), torch.stack(losses).mean()
    torch.testing.assert_close(found, wanted, **CLOSE)
    found.backward()
    wanted.backward()
    assert_same_gradients(ours, plain.bert)


def plain_steps(model, weight_decay, rate, warmup, steps, loss_at):
    exempt = ("bias", "LayerNorm.weight")
    trained = [(name, weight) for name, weight in model.named_parameters() if weight.requires_grad]
    groups = [
        {"params": [w for name, w in trained if name.endswith(exempt) == free], "weight_decay": decay}
        for free, decay in ((False, weight_decay), (True, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, lr=rate)
    schedule = get_linear_schedule_with_warmup(optimizer, warmup, steps)
    for step in range(steps):
        loss_at(step).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def assert_same_weights(found, wanted):
    # A key's bias cannot affect attention. Its gradient is rounding noise, which Adam scales up.
    names = [name for name in wanted if not name.endswith("key.bias")]
    torch.testing.assert_close(
        {n: found[n].cpu() for n in names}, {n: wanted[n].cpu() for n in names}, **CLOSE
    )


@pytest.mark.parametrize(
    ("weight_decay", "per_pass", "speedups"),
    [
        (0, None, []),
        (0.5, None, []),
        (0, 40, []),
        (0, None, ["varlen_attention"]),
        (0, 40, ["compile_finetuning", "cuda_graphs"]),
    ],
)
def test_weights_after_tagging_steps(
    checkpoint, tokenizer, datasets, device, tracing, tmp_path, weight_decay, per_pass, speedups
):
    task = TASKS["pos"]
    examples = read_examples(datasets / "pos/dev.jsonl", task.record)[:10]
    recipe = Finetuning(learning_rate=1e-3, batch=4, length=64, epochs=2, weight_decay=weight_decay)
    splits = {"train": examples, "dev": examples}
    compute = Compute(finetuning_tokens_per_pass=per_pass, speedups=speedups)
    objective = TaskLearner(task, splits, load_encoder(checkpoint), tokenizer, recipe, 1, compute)
    without_dropout(objective.model)
    classifier = copy.deepcopy(objective.head.classifier).to(device)
    plain = torch.nn.ModuleDict({"bert": plain_encoder(checkpoint, device), "classifier": classifier})

    def loss_at(step):
        items = objective.batch(step)
        output, _ = padded_pass(plain.bert, [item.sequences[0] for item in items], device)
        firsts = [
            row[a] for row, item in zip(output.last_hidden_state, items, strict=True) for a, _ in item.spans
        ]
        tags = [objective.head.labels.index(tag) for item in items for tag in item.example.tags]
        return cross_entropy(classifier(torch.stack(firsts)), torch.tensor(tags, device=device))

    plain_steps(plain, weight_decay, 1e-3, 0, 6, loss_at)
    Training(objective, recipe, 1, device).run(tmp_path / "checkpoint.pt", 1e9)
    objective.save_weights(tmp_path / "weights")
    assert_same_weights(BertModel.from_pretrained(tmp_path / "weights").state_dict(), plain.bert.state_dict())


@pytest.mark.parametrize(
    ("trains", "tokens_per_pass", "speedups"),
    [
        ("everything", 8192, []),
        ("everything", 64, []),
        ("embeddings", 8192, []),
        ("embeddings", 8192, ["prefetch", "pad_vocabulary"]),
        ("everything", 96, ["cuda_graphs", "pad_vocabulary"]),
    ],
)
def test_weights_after_two_phases(
    checkpoint, tokenizer, tokens, device, tracing, tmp_path, trains, tokens_per_pass, speedups
):
    phases = [{"steps": 4, "length": 16, "warmup": 2}, {"steps": 3, "length": 32, "warmup": 1}]
    recipe = Pretraining(learning_rate=1e-3, batch=6, weight_decay=0.5, phases=phases, trains=trains)
    compute = Compute(tokens_per_pass=tokens_per_pass, compile=tokens_per_pass == 64, speedups=speedups)
    ours = without_dropout(load_masked_lm(checkpoint)).to(device)
    objective = MaskedLanguageModelling(ours, tokenizer, tokens, recipe, compute)
    plain = BertForMaskedLM.from_pretrained(checkpoint, attn_implementation="eager").to(device)
    plain.bert.encoder.requires_grad_(trains == "everything")

    def plain_loss(batch):
        inputs, labels = (torch.from_numpy(np.asarray(part)).to(device) for part in batch)
        return plain(input_ids=inputs, labels=labels).loss

    for number, phase in enumerate(recipe.phases):
        blocks = objective.blocks["train"][number]
        batches = [objective.masker.training_batch(blocks, number, step) for step in range(phase.steps)]
        plain_steps(plain, 0.5, 1e-3, phase.warmup, phase.steps, lambda step, b=batches: plain_loss(b[step]))
    training = Training(objective, recipe, 1, device)
    training.run(tmp_path / "checkpoint.pt", 1e9)
    assert_same_weights(ours.state_dict(), plain.state_dict())
    wanted = plain_loss(objective.masker.heldout_batch(objective.blocks["heldout"][1])).item()
    assert training.curve[-1] == {"step": 7, "heldout_loss": pytest.approx(wanted, abs=1e-4)}
