"""load_token_table on tiny synthetic model folders, on a loopback hub, and on real models."""

import http.server
import json
import re
import sys
import threading
from functools import partial
from itertools import filterfalse

import huggingface_hub
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders
from tokenizers import implementations as kinds
from tokenizers.models import Unigram

import metaembed_utils as mu
from metaembed_utils.coursework.pieces import load_t5_pieces, spellings
from metaembed_utils.language_models import token_tables

WORDS = ["a", "cell", "Cell", "café", "über", "naïve", "слово", "play", "playing", "singing"]
TEXT = [" ".join(["a", *WORDS, ","])] * 50


def train_tokenizer(kind):
    if kind == "wordpiece":
        tokenizer = kinds.BertWordPieceTokenizer(lowercase=False, strip_accents=False)
        tokenizer.train_from_iterator(TEXT, show_progress=False)
    elif kind == "byte-level":
        tokenizer = kinds.ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(TEXT, show_progress=False)
    else:
        pieces = ["?", *(f"▁{word}" for word in WORDS), "▁", "▁,", "o", "ing"]
        tokenizer = kinds.SentencePieceUnigramTokenizer()
        tokenizer.model = Unigram([(piece, -3.0) for piece in pieces], unk_id=0)
    tokenizer.add_special_tokens(["<pad>"])
    return Tokenizer.from_str(tokenizer.to_str())


def save_model(folder, tokenizer, name="wte.weight", dtype=torch.float32, spare_rows=3):
    """Each row of the table holds its own number, so a vector says which token it came from."""
    tokenizer.save(str(folder / "tokenizer.json"))
    table = torch.arange(tokenizer.get_vocab_size() + spare_rows).outer(torch.tensor([1, 0])).to(dtype)
    save_file({name: table, "position_embeddings.weight": torch.ones(9, 2)}, folder / "model.safetensors")


@pytest.fixture
def tokenizer():
    return train_tokenizer("sentencepiece")


@pytest.mark.parametrize("kind", ["wordpiece", "byte-level", "sentencepiece"])
def test_whole_words_get_their_own_rows_and_other_pieces_none(kind, tmp_path):
    tokenizer = train_tokenizer(kind)
    tokens = {word: tokenizer.encode(f"a {word}", add_special_tokens=False).ids[-1] for word in WORDS}
    tokenizer.enable_padding(length=16)  # as sentence encoders save theirs
    save_model(tmp_path, tokenizer)
    table = mu.load_token_table(tmp_path)
    assert {word: table[word][0] for word in WORDS} == tokens
    assert [word for word in table.index_to_key if re.search("[#Ġ▁Ã<, \ufffd]|^ing$", word)] == []


def test_a_script_without_spaces_needs_no_mark_of_a_words_start(tokenizer, tmp_path):
    words = ["学生", "医院", "コーヒー", "食べる", "โรงเรียน"]
    pieces = [
        "?",
        "▁",
        "▁a",
        *words,
        "▁学生",
        "▁中国",
        "น้\u0e4d\u0e32",
        "ing",
        "학생",
        "。",
        "的,",
        "ียน",
        "ーン",
        "った",
    ]
    tokenizer.model = Unigram([(piece, -3.0) for piece in pieces], unk_id=0)
    save_model(tmp_path, tokenizer)
    table = mu.load_token_table(tmp_path)
    assert table.index_to_key == ["a", *words, "中国", "น้\u0e33"]
    assert table["学生"][0] == pieces.index("学生")


def test_a_token_added_later_is_a_word(tmp_path):
    tokenizer = train_tokenizer("byte-level")
    added = ["theorbo", "façade", "Ångström"]
    tokenizer.add_tokens(added)
    save_model(tmp_path, tokenizer)
    assert mu.load_token_table(tmp_path)[added][:, 0].tolist() == list(map(tokenizer.token_to_id, added))


def test_dropout_loses_no_word(tmp_path):
    tokenizer = train_tokenizer("byte-level")
    tokenizer.model.dropout = 0.9
    save_model(tmp_path, tokenizer)
    assert set(WORDS) <= set(mu.load_token_table(tmp_path).index_to_key)


def test_a_mark_at_the_end_of_a_word_is_taken_off(tmp_path):
    tokenizer = kinds.CharBPETokenizer(bert_normalizer=False)
    tokenizer.train_from_iterator(TEXT, show_progress=False)
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    tokenizer.decoder = decoders.Fuse()  # like CLIP's, it does not know the mark
    save_model(tmp_path, tokenizer)
    assert mu.load_token_table(tmp_path)["play"][0] == tokenizer.token_to_id("play</w>")


@pytest.mark.parametrize("kind", ["byte-level", "sentencepiece"])
def test_marked_tokens_with_no_decoder_are_refused(kind, tmp_path):
    tokenizer = train_tokenizer(kind)
    tokenizer.decoder = None
    save_model(tmp_path, tokenizer)
    with pytest.raises(ValueError, match="has no decoder"):
        mu.load_token_table(tmp_path)


@pytest.mark.parametrize("dtype", [torch.int8, torch.int32, torch.float8_e4m3fn])
def test_a_table_of_codes_is_refused(dtype, tokenizer, tmp_path):
    save_model(tmp_path, tokenizer, dtype=dtype)
    with pytest.raises(ValueError, match=rf"is quantised \({dtype}"):
        mu.load_token_table(tmp_path)


def test_a_table_whose_rows_are_shared_is_refused(tokenizer, tmp_path):
    save_model(tmp_path, tokenizer)
    save_file({"embeddings": torch.ones(99, 2), "mapping": torch.arange(99)}, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=r"quantised.*mapping"):
        mu.load_token_table(tmp_path, tensor="embeddings")


def test_bfloat16_is_read_from_the_one_shard_that_holds_the_table(tokenizer, tmp_path):
    save_model(tmp_path, tokenizer, "model.embed_tokens.weight", torch.bfloat16)
    (tmp_path / "model.safetensors").rename(tmp_path / "part-2.safetensors")
    shards = {"lm_head.weight": "absent.safetensors", "model.embed_tokens.weight": "part-2.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    table = mu.load_token_table(tmp_path)
    assert table.vectors.dtype == np.float32 and table["café"][0] == tokenizer.token_to_id("▁café")


def test_a_table_under_another_name_can_be_named(tokenizer, tmp_path):
    save_model(tmp_path, tokenizer, "my_embedding")
    with pytest.raises(ValueError, match=r"tensor=.*my_embedding"):
        mu.load_token_table(tmp_path)
    with pytest.raises(ValueError, match="no tensor 'mine'"):
        mu.load_token_table(tmp_path, tensor="mine")
    assert mu.load_token_table(tmp_path, tensor="my_embedding").index_to_key == WORDS


def test_weights_of_a_smaller_model_are_refused(tokenizer, tmp_path):
    save_model(tmp_path, tokenizer, spare_rows=-8)
    with pytest.raises(ValueError, match="from the same model"):
        mu.load_token_table(tmp_path)


@pytest.mark.parametrize("file", ["tokenizer.json", "model.safetensors"])
def test_a_cut_or_missing_file_is_named(file, tokenizer, tmp_path):
    save_model(tmp_path, tokenizer)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-20])
    with pytest.raises(ValueError, match=f"{file} is not .* Is the download complete"):
        mu.load_token_table(tmp_path)
    (tmp_path / file).unlink()
    with pytest.raises(FileNotFoundError, match=f"has no {file}.*save_pretrained"):
        mu.load_token_table(tmp_path)


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ImportError, match=r"pip install .transformers"):
        mu.load_token_table("any/model")


class RefusingHub(http.server.BaseHTTPRequestHandler):
    """Answers a request for "CODE/model" as the hub does when it refuses for the reason CODE."""

    def do_HEAD(self):
        code = self.path.split("/")[1]
        if code == "Busy":  # it describes the file, and then does not send it
            self.answer(200, {"X-Repo-Commit": "0" * 40, "ETag": '"0"', "Content-Length": "9"})
        else:
            self.answer(404 if code == "EntryNotFound" else 401, {"X-Error-Code": code})

    def do_GET(self):
        self.answer(503, {})

    def answer(self, status, headers):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.HTTPServer(("127.0.0.1", 0), RefusingHub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        options = {
            "endpoint": f"http://127.0.0.1:{server.server_port}",
            "cache_dir": tmp_path,
            "token": False,
        }
        monkeypatch.setattr(
            huggingface_hub, "hf_hub_download", partial(huggingface_hub.hf_hub_download, **options)
        )
        # Otherwise the client asks the real hub how to describe itself.
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # the hub's client waits between its retries
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("RepoNotFound/model", FileNotFoundError, "neither a folder nor a model"),
        ("./no/such/folder", FileNotFoundError, "neither a folder nor a model"),
        ("GatedRepo/model", PermissionError, "Accept its terms"),
        ("EntryNotFound/model", FileNotFoundError, "has no tokenizer.json"),
        ("Busy/model", ConnectionError, "503.*Try again later"),
    ],
)
def test_a_model_that_cannot_be_had_says_why(name, error, message, hub):
    with pytest.raises(error, match=message):
        mu.load_token_table(name)


def test_no_network_says_so(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ConnectionError, match=r"any/model .* Check the network"):
        mu.load_token_table("any/model")


@pytest.mark.models
@pytest.mark.parametrize(
    ("model", "tensor", "accented"),
    [
        ("google-bert/bert-base-cased", "bert.embeddings.word_embeddings.weight", "café"),
        ("openai-community/gpt2", "wte.weight", "café"),
        ("google-t5/t5-small", "shared.weight", "über"),
    ],
)
def test_real_models_agree_with_their_own_tokenizers(model, tensor, accented, bundled):
    table = mu.load_token_table(model)
    tokenizer = Tokenizer.from_file(huggingface_hub.hf_hub_download(model, "tokenizer.json"))
    rows = token_tables.read_input_table(model, tensor)
    words = [*bundled["spacy"].index_to_key, *table.index_to_key]
    sentences = tokenizer.encode_batch([f"the {word} is" for word in words], add_special_tokens=False)
    single = {word: one.ids[1] for word, one in zip(words, sentences, strict=True) if len(one.ids) == 3}
    single = {word: token for word, token in single.items() if not token_tables._UNSPACED.fullmatch(word)}
    assert set(single) == set(filterfalse(token_tables._UNSPACED.fullmatch, table.index_to_key))
    assert {accented, "Paris", "cell"} <= set(single)
    assert np.array_equal(table[list(single)], rows[list(single.values())])


@pytest.mark.models
def test_the_bundled_pieces_and_their_spellings_are_those_of_t5(bundled):
    table = token_tables.read_input_table("google-t5/t5-small")
    tokenizer = token_tables.read_tokenizer("google-t5/t5-small")
    pieces, log_p = load_t5_pieces()
    rows = table[[tokenizer.token_to_id(piece) for piece in pieces.index_to_key]]
    assert (mu.unit_rows(rows) * mu.unit_rows(pieces.vectors)).sum(axis=1).min() > 0.995
    for word in bundled["spacy"].index_to_key:
        # Sorted, since h + mm + m and h + m + mm tie.
        [best] = spellings(word, log_p)
        assert sorted(best) == sorted(tokenizer.encode(word, add_special_tokens=False).tokens)


def test_spelling_takes_the_most_probable_path_and_not_the_longest_piece():
    log_p = {"▁abc": -9.0, "▁ab": -2.0, "▁a": -1.0, "b": -4.0, "c": -1.0}
    assert spellings("abc", log_p, count=3) == [["▁ab", "c"], ["▁a", "b", "c"], ["▁abc"]]
    assert spellings("abc", log_p, without="▁ab") == [["▁a", "b", "c"]]
    assert spellings("abé", log_p) == []
