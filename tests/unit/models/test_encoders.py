"""Encoders other than BERT, and the starts of new embeddings, against the plain transformers models."""

import pytest
import torch
from test_agreement import CLOSE, assert_same_gradients, padded_pass, without_dropout
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

from goodtok.config.recipes import Compute, Finetuning, Pretraining
from goodtok.errors import InputError
from goodtok.models.compiling import EncoderPass
from goodtok.models.embeddings import swap_embeddings
from goodtok.models.loading import check_fit, load_encoder, load_masked_lm, save_encoder
from goodtok.tasks import TASKS
from goodtok.tasks.records import read_examples
from goodtok.tokenizer.wordpiece import WordPiece
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.task_learner import TaskLearner

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 66}
KINDS = {
    "xlm-roberta": {"type_vocab_size": 1},
    "distilbert": {},
    "albert": {"embedding_size": 16},
    "deberta-v2": {},
    "modernbert": {"cls_token_id": 0, "sep_token_id": 2, "local_attention": 6},
}
RECIPE = Pretraining(learning_rate=1, batch=4, phases=[{"steps": 1, "length": 64}], trains="embeddings")


@pytest.fixture(scope="module", params=KINDS)
def encoder(request, families, tmp_path_factory):
    """Its folder and its tokenizer, whose special tokens stand where XLM-R's do."""
    entries = families["unigram"].entries
    tokenizer = families["unigram"].with_entries(["<s>", "<pad>", "</s>", "<unk>", *entries[5:], "<mask>"])
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = AutoConfig.for_model(
        request.param, **SHAPE, **ids, **KINDS[request.param], intermediate_size=64, initializer_range=0.1
    )
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_config(config).save_pretrained(folder := tmp_path_factory.mktemp("encoder"))
    return folder, tokenizer


def test_vectors_and_gradients(encoder):
    sequences, places = [[0, 7, 8, 9, 2], [0, *range(10, 72), 2], [0, 5, 2]], [1, 4, 30, 68, 70]
    ours, plain = load_encoder(encoder[0]), AutoModel.from_pretrained(encoder[0])
    output, mask = padded_pass(plain, sequences, "cpu")
    found, wanted = EncoderPass()(ours, sequences, [5, 64, 3], places), output.last_hidden_state[mask][places]
    torch.testing.assert_close(found, wanted, **CLOSE)
    found[:, 0].sum().backward()
    wanted[:, 0].sum().backward()
    assert_same_gradients(ours, plain)


@pytest.mark.parametrize("task", ["sa", "qa", "udp"])
def test_each_kind_of_head_trains(encoder, datasets, task):
    splits = dict.fromkeys(("train", "dev"), read_examples(datasets / task / "dev.jsonl", TASKS[task].record))
    recipe = Finetuning(learning_rate=1, batch=4, length=64, epochs=1, stride=16)
    objective = TaskLearner(TASKS[task], splits, load_encoder(encoder[0]), encoder[1], recipe, 1, Compute())
    ((loss, _),) = objective.losses(0, 0)
    with torch.no_grad():
        assert loss.isfinite() and len(objective.predict("dev")) == len(splits["dev"])


@pytest.mark.parametrize("start", ["random", "fvt"])
def test_a_swapped_model_loads_in_transformers_with_the_same_loss(
    encoder, tokenizer, tokens, tmp_path, start
):
    ours = without_dropout(load_masked_lm(encoder[0]))
    swap_embeddings(ours, encoder[1], tokenizer, start)
    objective = MaskedLanguageModelling(ours, tokenizer, tokens, RECIPE, Compute())
    assert not any(".layer" in name.removeprefix("lm_head.layer") for name in objective.trained_weights())
    ((loss, _),) = objective.losses(0, 0)
    save_encoder(ours, tmp_path)
    tokenizer.save(tmp_path)
    inputs, labels = map(torch.from_numpy, objective.batch_at(0, 0))
    assert tokenizer.pad not in inputs
    torch.testing.assert_close(
        loss, AutoModelForMaskedLM.from_pretrained(tmp_path)(inputs, labels=labels).loss, **CLOSE
    )


def test_reordering_a_vocabulary_changes_nothing_if_embeddings_are_copied(encoder, paragraphs, tmp_path):
    """The padding token moves, and RoBERTa's positions with it."""
    folder, old = encoder
    new = old.with_entries([*old.entries[4:9], *old.entries[:4], *old.entries[:8:-1]])
    swap_embeddings(ours := load_masked_lm(folder), old, new, "copy")
    save_encoder(ours, tmp_path)
    new.save(tmp_path)
    ids = AutoTokenizer.from_pretrained(tmp_path)("the town", return_tensors="pt").input_ids
    order = torch.tensor([old.ids[entry] for entry in new.entries])
    found, wanted = (
        AutoModelForMaskedLM.from_pretrained(f)(i).logits for f, i in ((tmp_path, ids), (folder, order[ids]))
    )
    torch.testing.assert_close(found, wanted[..., order], **CLOSE)


def test_robertas_first_positions_are_not_usable(encoder):
    bert = load_encoder(encoder[0])
    limit = 64 if bert.config.model_type == "xlm-roberta" else 66
    with pytest.raises(InputError, match=f"{limit} positions"):
        check_fit(bert, encoder[1], limit + 1)


def test_fvt_averages_the_old_pieces_and_copy_leaves_them_random(checkpoint, tokenizer):
    word = "rivertown"
    new, pieces = WordPiece([*tokenizer.entries[:50], word], tokenizer.options), tokenizer.encode([word])[0]
    head = load_masked_lm(checkpoint).get_output_embeddings()
    for start in ("copy", "fvt"):
        swap_embeddings(model := load_masked_lm(checkpoint), tokenizer, new, start)
        swapped = model.get_output_embeddings()
        assert swapped.weight is model.get_input_embeddings().weight
        assert torch.equal(swapped.weight[:50], head.weight[:50]) and torch.equal(
            swapped.bias[:50], head.bias[:50]
        )
        assert torch.allclose(swapped.weight[50], head.weight[pieces].mean(0)) == (start == "fvt")
    assert len(pieces) > 1 and torch.allclose(swapped.bias[50], head.bias[pieces].mean())


def test_an_encoder_with_a_fixed_padding_id_refuses_another(families):
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model("mpnet", **SHAPE, vocab_size=200))
    with pytest.raises(InputError, match="padding token has the id 1, not 0"):
        swap_embeddings(model, families["bpe"], families["wordpiece"])
