"""add_words on tiny random models with tokenizers trained on the spot, and on real models."""

import copy
import json
import math
from itertools import product

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, implementations, pre_tokenizers, processors

import metaembed_utils as mu
from metaembed_utils.datasets.bundled import load_wikipedia
from metaembed_utils.language_models import contexts, distilling, measuring

SYLLABLES = ["ba", "ko", "mi", "tu", "re", "so", "la", "ne", "di", "fu", "ga", "pe", "vo", "zi"]
OLD = ["".join(pair) for pair in product(SYLLABLES, repeat=2)]  # each is one token
NEW = ["bakomi", "tureso", "Lanedi", "fugapé"]
WIDTH = 16
TEMPLATE = "{% for message in messages %}<|user|>{{ message.content }}{% endfor %}"


def wrapped(trained):
    backend = Tokenizer.from_str(trained.to_str())
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, bos_token="<s>", eos_token="</s>")


@pytest.fixture
def tokenizer():
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([" ".join(["", *OLD])] * 2, show_progress=False)
    tokenizer = wrapped(trained)  # its special tokens come after the BPE vocabulary, as Llama 3's do
    start = [("<s>", tokenizer.bos_token_id)]
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=start)
    return tokenizer


def tiny_model(tokenizer, family="gpt2", spare_rows=0, **options):
    torch.manual_seed(0)
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    if family != "gpt2":
        sizes |= {"intermediate_size": WIDTH, "num_key_value_heads": 2}
    ends = {"bos_token_id": None, "eos_token_id": None}
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer) + spare_rows, **sizes, **ends, **options
    )
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def random_set(words, width=6, seed=0):
    return mu.make_vectors(words, mu.unit_rows(np.random.default_rng(seed).normal(size=(len(words), width))))


@pytest.fixture
def source():
    return random_set([*OLD, "bakomi", "tureso", "lanedi"])


@pytest.fixture(autouse=True)
def short_contexts(request, monkeypatch):
    """The toy tokenizer spells English letter by letter, which would make every test slow."""
    if not request.node.get_closest_marker("models"):
        monkeypatch.setattr(contexts, "FRAMES", [("ba {word}", "{Word}"), ("", "ko {word} mi {word} tu")])
        monkeypatch.setattr(contexts, "CONTINUATION", 3)


def guess(*arguments, **options):
    return mu.add_words(*arguments, **options, steps=0)


def ids_of(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False)


def test_each_word_is_one_token_and_other_text_keeps_its_ids(tokenizer, source):
    before = len(tokenizer)
    new = guess(tiny_model(tokenizer), tokenizer, NEW, source)
    assert ids_of(new, " " + " ".join(NEW)) == list(range(before, before + 4))
    assert len(new) == before + 4 and len(tokenizer) == before
    for text in ["bakomi", " rebakomi", " Bakomi", " bako mi", "(tureso)", " naïve\n\n 猫 </s>"]:
        assert new.encode(text) == tokenizer.encode(text)
    text = "A  bakomi , the fugapé's tureso.\n Lanedi !"
    assert new.decode(ids_of(new, text)) == text and len(ids_of(new, text)) < len(ids_of(tokenizer, text))


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("omega-3", "More omega-3 is good."),
        ("HbA1c", "Her HbA1c fell."),
        ("bako ture", "A bako ture, please."),
        ("मधुमेह", "उसे मधुमेह है।"),
        ("骨质疏松", "他患有骨质疏松。"),
        ("{Word}.*", "a {Word}.* b"),
        ("bakomi", "Two bakomis."),
    ],
)
def test_any_spelling_can_be_a_word(word, text, tokenizer):
    new = mu.add_words(tiny_model(tokenizer), tokenizer, [word], texts=text, steps=3)
    assert new.added_words.token[word] in ids_of(new, text) and new.decode(ids_of(new, text)) == text
    assert np.isfinite(new.added_words["KL after"][word])


def test_a_word_that_would_break_up_an_old_token_keeps_its_pieces():
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([" les", "ions", " lesions"] * 2, show_progress=False)
    tokenizer = wrapped(trained)
    with pytest.warns(UserWarning, match="'lesion': 'lesions'"):
        new = guess(tiny_model(tokenizer), tokenizer, ["lesion", "lesbos"])
    assert ids_of(new, " lesions lesion") == ids_of(tokenizer, " lesions lesion")
    assert new.added_words["row from"].tolist() == ["nowhere", "its pieces"]
    assert new.added_words.token.isna().tolist() == [True, False]


@pytest.mark.parametrize("family", ["gpt2", "qwen2"])
def test_the_saved_tokenizer_keeps_its_class_and_its_words_under_every_loader(family, tokenizer, tmp_path):
    bpe = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    kind = {"gpt2": transformers.GPT2Tokenizer, "qwen2": transformers.Qwen2Tokenizer}[family]
    vocabulary = bpe["vocab"] | {"<|endoftext|>": len(bpe["vocab"])}
    own = kind(vocab=vocabulary, merges=[tuple(pair) for pair in bpe["merges"]])
    model = tiny_model(own, family)
    guess(model, own, NEW).save_pretrained(tmp_path)
    model.save_pretrained(tmp_path)
    assert json.loads((tmp_path / "tokenizer_config.json").read_text())["tokenizer_class"] == kind.__name__
    for loader in (kind, transformers.AutoTokenizer):
        assert ids_of(loader.from_pretrained(tmp_path, trust_remote_code=True), " bakomi") == [len(own)]


def test_special_tokens_and_the_chat_template_survive(tokenizer, source):
    tokenizer.add_special_tokens({"pad_token": "<pad>", "extra_special_tokens": ["<|user|>"]})
    tokenizer.chat_template, tokenizer.padding_side, tokenizer.model_max_length = TEMPLATE, "left", 99
    tokenizer(["ba"], padding="max_length", truncation=True, max_length=2)  # which leaves its settings behind
    new = guess(tiny_model(tokenizer), tokenizer, NEW, source)
    assert sorted(new.all_special_ids) == sorted(tokenizer.all_special_ids) and new.model_max_length == 99
    assert new(["ba", "ba ko mi"], padding=True) == tokenizer(["ba", "ba ko mi"], padding=True)
    chat = [{"role": "user", "content": "bako miso"}]
    assert new.apply_chat_template(chat) == tokenizer.apply_chat_template(chat)


MODELS = {
    "tied": ("gpt2", 0, {}, torch.float32),
    "untied": ("llama", 0, {"tie_word_embeddings": False}, torch.bfloat16),
    "bias": ("phi", 2, {}, torch.float16),
    "padded": ("qwen2", 30, {"tie_word_embeddings": True}, torch.float32),
}


@pytest.mark.parametrize("kind", MODELS)
def test_old_rows_stay_and_plain_transformers_loads_the_result(kind, tokenizer, source, tmp_path):
    family, spare_rows, options, dtype = MODELS[kind]
    model = tiny_model(tokenizer, family, spare_rows, **options).to(dtype)
    old, size = copy.deepcopy(model), len(tokenizer)
    new = mu.add_words(model, guess(model, tokenizer, NEW[:2], source), NEW[1:], source, steps=3)
    assert model.config.vocab_size == size + max(4, spare_rows) and model.dtype == dtype
    for (name, now), before in zip(model.named_parameters(), old.parameters(), strict=True):
        assert torch.equal(now[:size], before[:size]), name

    model.save_pretrained(tmp_path)
    new.save_pretrained(tmp_path)
    text = "ba bakomi bakomis fugapé</s>"
    ids = transformers.AutoTokenizer.from_pretrained(tmp_path).encode(text, return_tensors="pt")
    assert ids[0].tolist() == new.encode(text) and {size, size + 3} <= set(new.encode(text))
    loaded = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    assert torch.allclose(
        loaded(ids).logits, model(ids).logits, atol=2e-3 if dtype != torch.float32 else 1e-6
    )


def test_rows_that_follow_from_the_source_are_found_in_every_table(tokenizer, source):
    model = tiny_model(tokenizer, "phi")
    anchors = ids_of(tokenizer, " " + " ".join(OLD))
    rng, expected = np.random.default_rng(1), []
    for table in (model.model.embed_tokens.weight, model.lm_head.weight, model.lm_head.bias):
        rows = source.vectors @ rng.normal(size=(6, *table.shape[1:])) + 5
        table.data[anchors] = torch.tensor(rows[: len(OLD)], dtype=table.dtype)
        expected.append(rows[len(OLD) :])
    guess(model, tokenizer, NEW[:3], source)
    tables = (model.model.embed_tokens.weight, model.lm_head.weight, model.lm_head.bias)
    for table, rows in zip(tables, expected, strict=True):
        assert np.abs(table.data[-3:].numpy() - rows).max() < 0.3


def test_a_word_borrows_what_the_map_misses_on_its_neighbours(tokenizer, source):
    """Five old words share a vector and an odd row, which no linear map can give them."""
    source.vectors[:5] = source["bakomi"]
    model = tiny_model(tokenizer)
    table = model.get_input_embeddings().weight.data
    table[ids_of(tokenizer, " " + " ".join(OLD[:5])), 0] = 1
    guess(model, tokenizer, ["bakomi"], source)
    assert model.get_input_embeddings().weight[-1, 0] > 0.6


def test_a_capitalised_word_gets_a_row_like_those_of_capitalised_words(source):
    names = [word.capitalize() for word in OLD]
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([" ".join(["", *OLD, *names])] * 2, show_progress=False)
    tokenizer = wrapped(trained)
    model = tiny_model(tokenizer)
    model.get_input_embeddings().weight.data[ids_of(tokenizer, " " + " ".join(names)), 0] = 1
    guess(model, tokenizer, ["bakomi", "Bakomi"], source)  # the source is in lower case
    assert model.get_input_embeddings().weight[-2:, 0].tolist() == pytest.approx([0, 1], abs=0.1)


def test_a_word_that_no_source_knows_gets_the_mean_of_its_pieces(tokenizer, source):
    model = tiny_model(tokenizer)
    source.vectors[source.key_to_index["bakomi"]] = 0  # a row of zeros is no vector
    guess(model, tokenizer, ["bakomi", "zizizi"], source)
    table = model.get_input_embeddings().weight
    for row, word in [(-2, " bakomi"), (-1, " zizizi")]:
        assert torch.allclose(table[row], table[ids_of(tokenizer, word)].mean(dim=0), atol=1e-7)


def test_a_row_from_pieces_is_moved_to_where_long_words_are():
    trained = implementations.ByteLevelBPETokenizer()
    trained.train_from_iterator([" ".join(["", *OLD, "lanedifuga"])] * 2, show_progress=False)
    tokenizer = wrapped(trained)
    model = tiny_model(tokenizer)
    long = [token for text, token in tokenizer.get_vocab().items() if len(text) > 8]
    model.get_input_embeddings().weight.data[long, 0] = 1
    guess(model, tokenizer, ["zizizi"])
    assert model.get_input_embeddings().weight[-1, 0].item() == pytest.approx(1, abs=0.1)


def test_the_user_sees_which_word_got_what(tokenizer, source):
    model, size = tiny_model(tokenizer), len(tokenizer)
    other = random_set([*OLD, "fugapé"], seed=0)
    new = guess(model, tokenizer, ["bako", " bakomi", "fugapé", "zizizi", "bakomi"], [source, other])
    table = new.added_words
    assert table["row from"].to_dict() == {
        "bako": "the model",
        "bakomi": "the sources",
        "fugapé": "the sources",
        "zizizi": "its pieces",
    }
    assert table[["KL before", "KL after"]].isna().all(axis=None)
    assert table["token"].tolist() == [*ids_of(tokenizer, " bako"), size, size + 1, size + 2]
    assert table["pieces"].tolist() == [len(ids_of(tokenizer, f" {word}")) for word in table.index]


def test_with_nothing_to_add_nothing_changes(tokenizer, source):
    model = tiny_model(tokenizer)
    for words in ([], ["bako"]):
        assert len(mu.add_words(model, tokenizer, words, source)) == len(tokenizer) == model.config.vocab_size


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"words": "bakomi"}, "list of words"),
        ({"words": ["bakomi", " "]}, "Word 1 is empty"),
        ({"words": ["bakomi", None]}, "Word 1 is None"),
        ({"texts": ["ba", math.nan]}, "Text 1 is nan"),
        ({"texts": {"id": "ba"}}, "not a dict"),
        ({"steps": -1}, "steps must be"),
        ({"sources": random_set([*OLD[:5], "bakomi"])}, "only 5 words in common"),
        ({"sources": mu.make_vectors(OLD, np.full((len(OLD), 2), np.nan))}, "NaN"),
        ({"sources": "glove.txt"}, "load_vectors"),
    ],
)
def test_bad_input_leaves_the_model_as_it_was(change, message, tokenizer, source):
    model = tiny_model(tokenizer)
    before = model.get_input_embeddings().weight.clone()
    with pytest.raises((TypeError, ValueError), match=message):
        mu.add_words(model, tokenizer, **{"words": NEW, "sources": source} | change)
    assert torch.equal(model.get_input_embeddings().weight, before)


def test_a_model_that_does_not_fit_is_refused(tokenizer):
    with pytest.raises(TypeError, match=r"GPT2Model is not .* AutoModelForCausalLM"):
        guess(tiny_model(tokenizer).transformer, tokenizer, NEW)
    sizes = {
        "hidden_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": WIDTH,
    }
    masked = transformers.RobertaForMaskedLM(transformers.RobertaConfig(vocab_size=len(tokenizer), **sizes))
    with pytest.raises(TypeError, match="RobertaForMaskedLM is not"):
        guess(masked, tokenizer, NEW)
    model = tiny_model(tokenizer)
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})
    with pytest.raises(ValueError, match="resize_token_embeddings"):
        guess(model, tokenizer, NEW)


def test_a_head_that_resizing_would_spoil_is_refused(tokenizer):
    model = tiny_model(tokenizer)
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    with pytest.raises(ValueError, match="tie_word_embeddings = False"):
        guess(model, tokenizer, NEW)
    model.lm_head = torch.nn.Sequential(model.lm_head)  # as an adapter wraps it
    with pytest.raises(TypeError, match="Sequential"):
        guess(model, tokenizer, NEW)
    assert len(model.get_input_embeddings().weight) == model.config.vocab_size == len(tokenizer)


@pytest.mark.parametrize("spare_rows", [0, 30])
def test_a_second_call_with_the_first_tokenizer_is_refused(spare_rows, tokenizer, tmp_path):
    model = tiny_model(tokenizer, spare_rows=spare_rows)
    guess(model, tokenizer, NEW[:2])
    model.save_pretrained(tmp_path)
    for one in (model, transformers.AutoModelForCausalLM.from_pretrained(tmp_path)):
        with pytest.raises(ValueError, match="tokenizer lacks"):
            guess(one, tokenizer, NEW[2:])


def test_a_tokenizer_that_would_put_a_space_after_the_word_is_refused(tokenizer):
    tokenizer.backend_tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    with pytest.raises(ValueError, match="add_prefix_space"):
        guess(tiny_model(tokenizer), tokenizer, NEW)


def test_the_model_can_be_trained_while_an_old_loss_is_held(tokenizer):
    model, ids = tiny_model(tokenizer), torch.tensor([[1, 2, 3]])
    old_loss = model(ids, labels=ids).loss
    ids[0, 2] = mu.add_words(model, tokenizer, NEW, steps=2).added_words.token.iloc[0]
    assert all(parameter.grad is None for parameter in model.parameters())
    model(ids, labels=ids).loss.backward()
    assert old_loss.isfinite() and model.get_input_embeddings().weight.grad[ids[0, 2]].any()


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (implementations.BertWordPieceTokenizer, "WordPiece"),
        (implementations.SentencePieceBPETokenizer, "SentencePiece"),
    ],
)
def test_other_kinds_of_tokenizer_are_refused_by_name(kind, name, source):
    trained = kind()
    trained.train_from_iterator(OLD, show_progress=False)
    tokenizer = wrapped(trained)
    with pytest.raises(ValueError, match=f"This one is {name}"):
        guess(tiny_model(tokenizer), tokenizer, NEW, source)


@pytest.mark.parametrize("kind", MODELS)
def test_distilling_brings_every_word_nearer_on_other_contexts(kind, tokenizer, monkeypatch):
    monkeypatch.setattr(distilling, "WORDS_AT_ONCE", 2)  # so three words make two batches
    family, spare_rows, options, dtype = MODELS[kind]
    model = tiny_model(tokenizer, family, spare_rows, initializer_range=0.5, **options).to(dtype)
    table = mu.add_words(model, tokenizer, NEW[:3]).added_words
    assert table["KL after"].mean() < table["KL before"].mean() and (table["KL after"] > 0).all()


def test_the_word_gets_the_probability_of_all_its_pieces(tokenizer):
    model = tiny_model(tokenizer, initializer_range=0.5)
    opening, pieces = tokenizer.encode("ko"), ids_of(tokenizer, " bakomi")
    with torch.no_grad():
        batch = distilling._Batch(model, tokenizer, [" bakomi"], [torch.zeros(1, WIDTH)])
        ids, rivals, targets, *_ = batch.example(("ko bakomi tu",))
        p = model(torch.tensor([opening + pieces])).logits[0, len(opening) - 1 :].softmax(dim=-1)
    assert ids[0].tolist() == [*opening, len(tokenizer), *ids_of(tokenizer, " tu")]
    whole = p[range(len(pieces)), pieces].prod().item()
    assert targets[0, len(opening) - 1, -1].item() == pytest.approx(whole, rel=0.01)
    assert targets[0].float().sum(dim=-1).tolist() == pytest.approx([1] * ids.shape[1], abs=0.01)
    assert torch.allclose(targets[0, len(opening), :-1], p[-1, rivals], rtol=0.02, atol=1e-3)


def test_rows_repeat_with_a_seed_and_depend_on_the_texts(tokenizer):
    texts = [f"{word} bakomi {word}" for word in OLD[:30]]

    def row(**options):
        model = tiny_model(tokenizer).train()  # dropout must not reach the rows
        torch.seed()
        with torch.no_grad():
            mu.add_words(model, tokenizer, ["bakomi", "tureso"], steps=7, **options)
        assert model.training
        return model.get_input_embeddings().weight[-2].tolist()

    assert row(texts=texts) == row(texts=iter(texts)) != row(texts=texts, seed=1) != row()


@pytest.mark.parametrize("moment", ["tuning", "resizing"])
def test_ctrl_c_leaves_the_model_as_it_was(moment, tokenizer, monkeypatch):
    model, ids = tiny_model(tokenizer).to(torch.bfloat16), torch.tensor([[1, 2, 3]])
    before, config = model(ids).logits, model.config.to_dict()

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(
            *{"tuning": (torch.optim.Adam, "step"), "resizing": (model, "tie_weights")}[moment], interrupt
        )
        mu.add_words(model, tokenizer, NEW, steps=2)
    assert torch.equal(model(ids).logits, before) and model.config.to_dict() == config
    assert model.lm_head.weight is model.get_input_embeddings().weight


def test_bits_per_byte_counts_every_token_once_and_divides_by_bytes(tokenizer, monkeypatch):
    model, texts = tiny_model(tokenizer), ["naïve 猫 bako", "", "ba"]
    ids = torch.tensor([tokenizer.encode(texts[0])])
    bits = model(ids, labels=ids).loss.item() * (ids.shape[1] - 1) / math.log(2)
    assert mu.bits_per_byte(model.train(), tokenizer, texts[0]) == pytest.approx(bits / 15)

    model.lm_head.weight.data[:] = 0  # every token is now as likely as any other
    monkeypatch.setattr(measuring, "WINDOW", 3)
    tokens = sum(len(ids_of(tokenizer, text)) for text in texts)
    assert mu.bits_per_byte(model, tokenizer, texts) == pytest.approx(tokens * math.log2(len(tokenizer)) / 17)
    with pytest.raises(ValueError, match="no text"):
        mu.bits_per_byte(model, tokenizer, [""])


@pytest.mark.models
def test_a_real_model_still_names_its_new_words_after_saving(tmp_path):
    """As a user would call it: 16-bit weights, and no sources."""
    name, words = (
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        ["emphysema", "marimba", "omega-3", "Sagittarius"],
    )
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    wikipedia = load_wikipedia()
    others = [text[:200] for text in wikipedia.text[wikipedia.topic == "History"][:8]]
    before = mu.bits_per_byte(model, tokenizer, others)

    new = mu.add_words(model, tokenizer, words)
    assert (new.added_words["KL after"] < new.added_words["KL before"]).all()
    assert mu.bits_per_byte(model, new, others) == pytest.approx(before, rel=0.003)
    old_tokens = [tokenizer.decode([token]) for token in range(len(tokenizer))]
    assert new(old_tokens).input_ids == tokenizer(old_tokens).input_ids

    model.save_pretrained(tmp_path)
    new.save_pretrained(tmp_path)
    chat = transformers.pipeline("text-generation", str(tmp_path), dtype=torch.float32)
    questions = [[{"role": "user", "content": f"What is {word}?"}] for word in words]
    replies = [
        one[0]["generated_text"][-1]["content"] for one in chat(questions, max_new_tokens=16, do_sample=False)
    ]
    assert sum(word.lower() in reply.lower() for word, reply in zip(words, replies, strict=True)) >= 3, (
        replies
    )
