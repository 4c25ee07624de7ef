# The public names. lazy_loader and type checkers both read this file.

from . import plots as plots
from .datasets.benchmarks import load_benchmark as load_benchmark
from .datasets.bundled import load_free_text as load_free_text
from .datasets.bundled import load_german as load_german
from .datasets.bundled import load_sources as load_sources
from .datasets.downloads import use_full_data as use_full_data
from .datasets.tasks import load_ewt as load_ewt
from .datasets.tasks import load_masc as load_masc
from .datasets.tasks import load_search_vectors as load_search_vectors
from .ensembles.combine import choose_weights as choose_weights
from .ensembles.combine import combine as combine
from .ensembles.combine import extend as extend
from .ensembles.combine import one_to_n_plus as one_to_n_plus
from .ensembles.combine import postprocess as postprocess
from .ensembles.model import MetaEmbedding as MetaEmbedding
from .evaluation.intervals import compare as compare
from .evaluation.report import evaluate as evaluate
from .evaluation.report import score_table as score_table
from .evaluation.report import verdict as verdict
from .evaluation.tasks import evaluate_tags as evaluate_tags
from .feedback import expect as expect
from .feedback import progress as progress
from .files.reading import load_vectors as load_vectors
from .files.tables import load_analogies as load_analogies
from .files.tables import load_similarity as load_similarity
from .files.treebanks import load_conllu as load_conllu
from .files.writing import save_vectors as save_vectors
from .language_models.encoders import encode_texts as encode_texts
from .language_models.encoders import load_banking77 as load_banking77
from .language_models.measuring import bits_per_byte as bits_per_byte
from .language_models.new_words import add_words as add_words
from .language_models.token_tables import load_token_table as load_token_table
from .tagging.tagger import FlorsTagger as FlorsTagger
from .vocabulary import make_vectors as make_vectors
from .vocabulary import neighbours as neighbours
from .vocabulary import overlap as overlap
from .vocabulary import restrict as restrict
from .vocabulary import shared_words as shared_words
from .vocabulary import tokenize as tokenize
from .vocabulary import union_words as union_words
from .vocabulary import unit_rows as unit_rows

__version__: str
__all__: list[str]
