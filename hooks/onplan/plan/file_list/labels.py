"""What the words around a path mean: the label before it and the notes after it."""

from functools import lru_cache
from typing import NamedTuple

from onplan.base.text import regex
from onplan.plan.file_list.path_words import without_paths

_VERBS = {
    "create": "create creates created creating new 创建 新建 新增 創建 建立 新規 作成",
    "modify": "modify modifies modified modifying edit edits edited update updates updated change changes changed "
    "rewrite extend append amend fix refactor patch annotate adjust expand bump 修改 更新 编辑 編輯 重写 调整 追加 "
    "変更 修正",
    "delete": "delete deletes deleted remove removes removed 删除 刪除 移除 削除",
    "move": "move moves moved rename renames renamed relocate 移动 移動 重命名 改名",
    "copy": "copy copies copied 复制 複製",
    "any": "add adds added write replace regenerate generate implement touch touches overwrite rebuild migrate "
    "添加 生成",
    "test": "test tests testing 测试 測試",
    "read": "read reads reference references referenced ref refs verify verification inspect check keep see review "
    "run use uses reuse consumes context note notes example examples why existing unchanged audit preserve confirm "
    "candidate pattern patterns follow mirror template input inputs background related depends dependencies "
    "参照 参考 參考 只读 唯讀 阅读 查看 确认 確認 检查 檢查 验证 驗證 保留 复用",
}
_MEANING = {word: meaning for meaning, words in _VERBS.items() for word in words.split()}
_UNSPACED = [word for word in _MEANING if not word.isascii()]
_WRITES = {"create", "modify", "delete", "move", "copy", "any"}
_WORD = regex(r"[a-z]+")
_NEGATIVE = regex(
    r"(?:do not|don[’']?t|never|must not|should not|not to|no changes?|not (?:modif|chang|touch)\w*|forbid\w*"
    r"|exclude\w*|off[- ]limits|out of scope|leave\b|untouched)"
    r"|不|禁止|排除|勿|请勿|請勿|无需|無需|変更(?:不要|なし|しない)"
)
_CONDITIONAL_WORDS = frozenset(
    ["if", "when", "unless", "optional", "optionally", "possibly", "possible", "maybe", "may", "might", "likely"]
)
_CONDITIONAL_PHRASES = (
    *("as needed", "as required", "as necessary", "where needed", "if needed", "if necessary", "if required"),
    *("only if", "only when", "if it ", "if they ", "if there", "if not ", "if missing", "if absent", "if any"),
    *("if present", "if a ", "if applicable", "potentially", "probably", "not committed", "gitignored"),
    *("可能", "可选", "可選", "如需", "如有", "如果", "若", "按需", "必要时", "必要時", "视情", "視情", "或"),
)
_UNCHANGED_NOTE = regex(
    r"(?:is |are |must be |for |stays? |remains? )?(?:read[- ]?only|reference(?: only)?|verify(?: only)?|context"
    r"|no (?:code )?(?:changes?|edits?)(?: needed| required| expected)?|unchanged|untouched|as it is|as is"
    r"|only read|the same"
    r"|not (?:modified|changed|touched)|does not change|只读|唯讀|不变|不變|不改)\s*(?:$|[,;.:，；—–-])"
)
_FORBIDDEN_NOTE = regex(
    r"(?:do not|don[’']t|must not|never) (?:be )?(?:touch|modif|edit|chang)\w*(?: it)?\s*(?:$|[,;.])"
)
_VERB_NOTE = regex(r"(\w+)(?: (?:or|/) (\w+)|/(\w+))?(?: file| test)?\s*(?:$|[,;:.，—–-])")


class Label(NamedTuple):
    """What a label or a note says will happen to a file."""

    meaning: str | None  # a key of `_VERBS`, "forbid", or None when no word is known
    is_conditional: bool = False  # it may happen, and need not
    text: str = ""  # a label's words, in lower case


@lru_cache(512)
def read_label(text: str) -> Label:
    """Return what a label such as "Create or modify" means."""
    lowered = text.lower().strip(" *_:：—–-")
    prose = without_paths(lowered)
    words = _words_of(prose)
    is_conditional = bool(_CONDITIONAL_WORDS.intersection(words)) or _has_condition(prose)
    if _NEGATIVE.match(prose.removeprefix("files ").removeprefix("you ")):
        return Label("read" if is_conditional else "forbid", text=lowered)
    meanings = _meanings_of(words)
    if not meanings:
        return Label(None, is_conditional, lowered)
    writes = [meaning for meaning in meanings if meaning in _WRITES]
    # "Review changes" only reads. "Review and update" and "Existing files to change" also write.
    may_also_write = "/" in prose or not {"and", "or", "then", "existing"}.isdisjoint(words)
    if not writes or (meanings[0] == "read" and not may_also_write):
        return Label("read" if "read" in meanings else meanings[0], is_conditional, lowered)
    is_optional = is_conditional or (meanings[0] in ("read", "test") and "existing" not in words)
    return Label(_one_meaning(writes, prose), is_optional, lowered)


def _words_of(lowered: str) -> list[str]:
    """Return a label's English words, and then the known words of languages that are written without spaces."""
    words: list[str] = _WORD.findall(lowered)
    if not lowered.isascii():
        words += sorted((word for word in _UNSPACED if word in lowered), key=lowered.index)
    return words


def _meanings_of(words: list[str]) -> list[str]:
    """Return what the verbs mean, each once. Those in a condition, as in "Modify if tests fail", do not count."""
    condition = next((n for n, word in enumerate(words) if n and word in ("if", "when", "unless")), len(words))
    return list(dict.fromkeys(_MEANING[word] for word in words[:condition] if word in _MEANING))


def _one_meaning(writes: list[str], lowered: str) -> str:
    """Return the one meaning for a label whose verbs have these."""
    if writes == ["create"] and "version" in lowered:  # a "new version" replaces a file
        return "modify"
    if len(writes) == 1 or writes[0] in ("copy", "move"):
        return writes[0]
    return "any"


def is_verb(word: str) -> bool:
    """Return True if the word is one that a label may start with."""
    return word.lower().strip("*_") in _MEANING


@lru_cache(512)
def read_note(text: str) -> Label:
    """Return what a note means. It gives an action only if it says little else: "(new)", not "(new retry loop)"."""
    lowered = without_paths(text.lower().strip(" *_"))
    if _FORBIDDEN_NOTE.match(lowered):
        return Label("forbid")
    if _UNCHANGED_NOTE.match(lowered):
        return Label("read")
    first = lowered.partition(" ")[0].rstrip(",;:")
    is_conditional = first in _CONDITIONAL_WORDS or first == "or" or _has_condition(lowered)
    verb = _VERB_NOTE.match(lowered)
    meanings = {_MEANING.get(word) for word in verb.groups() if word} if verb else set()
    if meanings and meanings <= {"create", "modify", "delete", "any"}:
        return Label(meanings.pop() if len(meanings) == 1 else "any", is_conditional)
    return Label(None, is_conditional)


@lru_cache(512)
def understood_words(text: str) -> str:
    """Return the words of a label or a note that `read_label` and `read_note` go by."""
    lowered = without_paths(text.lower().strip(" *_"))
    if phrase := _FORBIDDEN_NOTE.match(lowered) or _UNCHANGED_NOTE.match(lowered):
        return phrase[0]
    words = (word for word in _words_of(lowered) if word in _MEANING or word in _CONDITIONAL_WORDS)
    return " ".join([*words, *(phrase for phrase in _CONDITIONAL_PHRASES if phrase in lowered)])


def _has_condition(lowered: str) -> bool:
    return any(phrase in lowered for phrase in _CONDITIONAL_PHRASES)
