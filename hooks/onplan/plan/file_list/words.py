"""The words of a file list's entry. This cuts an entry into tokens, and says what a label or a note means.

It also tells a path from the other things that plans put in code marks, and writes it one way.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from onplan.base import limits
from onplan.base.paths import PathsByEnd, has_tail
from onplan.base.text import regex
from onplan.syntax.markdown import LINK

_GLUED_LABEL = regex(r"^([*_]{0,2}[A-Za-z]{3,12}[*_]{0,2}):(?=[\w.])")
_LABEL_IN_SPAN = regex(r"^`([A-Za-z]{3,8}): ")
# GSD-2 puts one more pair of marks around all of an entry, note included.
_WRAPPED_WHOLE = regex(r"``[^`\s]{1,300}`(?!`)|`[^`\s]{1,300} (?:[—–]|--?) [^`]*`$")
_NAME_WITH_A_SPACE = regex(r"(?<=[:,] )((?:[\w.-]{1,80}/){1,20}[\w-]{1,80} [\w-]{1,80}\.[A-Za-z]\w{0,8})(?![\w/])")
_TOKEN = regex(
    r"""(?x) ``\ ?(?P<wide>[^`]{1,1000}?)\ ?`` | `(?P<span>[^`]*+)` | [“"](?P<quoted>[^”"`]{1,300})[”"]
    | (?P<arrow> →|⇒|-->|->|=> ) | (?P<dash> [—–]+(?!\d) | (?<!\S)(?:--?|\#|//)(?!\S) )
    | (?P<word> (?: \([\w.-]{1,60}\)(?=/) | \{[^{}`]{1,1000}\} | ,(?=\d) | :(?=[^\s`*]) | –(?=\d)
                  | (?!->)[^\s`,;:()（）、，；。：→⇒—–] )++ )
    | (?P<open> [(（] ) | (?P<close> [)）] ) | (?P<comma> [,、，] ) | (?P<stop> [;；。] ) | (?P<colon> [:：] )"""
)
_JOINERS = frozenset({"and", "or", "+", "&", "/", "plus", "also", "和", "及", "与", "與", "以及", "或"})

TokenKind = Literal["span", "word", "note", "join", "stop", "colon", "dash", "arrow"]
_KINDS: dict[str, TokenKind] = {"wide": "span", "quoted": "span", **{kind: kind for kind in get_args(TokenKind)}}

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

PATH_LIKE = regex(r"[\w./@+-]*\w")
_MAY_BE_A_PATH = regex(r"[\w./@+*\\-]++")
_SUFFIX = regex(r"(?::[~≈L]?\d[\d\s,~L+–—:-]*|#L\d[\dL-]*)$|(?<=\w)::?[A-Za-z_][\w:.]*(?:\(\))?$")
_EXTENSION = regex(r"\.[A-Za-z][A-Za-z0-9_+-]{0,11}$|\.\d[a-z]\w*$")
_PLACEHOLDER = regex(r"<[^<>/]{1,60}>|\{[\w-]{1,40}\}|(?<![A-Za-z])(?:Y{4}-?MM-?DD(?:HHMMSS)?|N{3,}|X{3,})(?![A-Za-z])")
# A command may end in a path, and a path may hold spaces. These are a command's option, and the usual programs.
_COMMAND = regex(
    r" (?:--?|\+)[A-Za-z][\w-]*[ =]|^(?:chmod|cp|mv|rm|ln|mkdir|touch|cat|git|make|(?:ba)?sh|source|python3?|pytest"
    r"|pip|uv|node|np[mx]|pnpm|yarn|go|cargo|dotnet|docker|ruff|prettier) "
)
_NOT_IN_A_PATH = regex(r"""[=;|<>]|\(\)|^(?:--|:|#\[|@\w+$|\$)|://""")
_BARE_NAMES = (
    *("makefile", "dockerfile", "license", "readme", "changelog", "gemfile", "rakefile", "procfile", "justfile"),
    *("jenkinsfile", "codeowners", "notice", "pipfile", "vagrantfile", "containerfile", "caddyfile", "brewfile"),
    *("authors", "copying"),
)
_NOT_NAMES = frozenset({"e.g", "i.e", "n/a", "and/or", "w/o", "etc", "tbd", "todo", "none", "node.js", "...", "…"})


class Token(NamedTuple):
    """A piece of an entry. A "span" is text in code marks or quotes, and a "note" is all that stands in brackets."""

    kind: TokenKind
    text: str


def tokens(text: str) -> list[Token]:
    """Return the pieces of an entry, in order."""
    text = _normalized(text)
    found: list[Token] = []
    depth = note_start = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind == "open":
            if not depth:
                note_start = match.end()
            depth += 1
        elif kind == "close":
            if depth == 1:
                found.append(Token("note", text[note_start : match.start()]))
            depth = max(depth - 1, 0)
        elif depth:
            continue
        elif kind == "word":
            found += _word(match[kind])
        else:
            found.append(Token("join", ",") if kind == "comma" else Token(_KINDS[kind], match[kind]))
    if depth:
        found.append(Token("note", text[note_start:]))
    return found


def _normalized(text: str) -> str:
    """Return the entry with the usual slips in its marks put right, and each link replaced by its text."""
    text = text.replace("\\`", "`")
    if glued := _GLUED_LABEL.match(text):
        text = f"{glued[1]}: {text[glued.end() :]}"
    if text.startswith("`") and text.endswith("`") and _WRAPPED_WHOLE.match(text):
        text = text[1:-1]
    if text.startswith("`") and ": " in text[:12]:
        text = _LABEL_IN_SPAN.sub(r"\1: `", text)
    if "`" not in text and "/" in text:
        text = _NAME_WITH_A_SPACE.sub(r"`\1`", text)
    return LINK.sub(r"\1", text) if "](" in text else text


@lru_cache(1024)  # most words recur
def _word(text: str) -> tuple[Token, ...]:
    """Return a word without its emphasis, and the full stop after it if it ends a sentence."""
    ends_sentence = text.endswith(".") and not text.endswith("..")
    word = _without_emphasis(text[:-1] if ends_sentence else text)
    found = []
    if word.strip("*_"):
        found.append(Token("join" if word.lower() in _JOINERS else "word", word))
    if ends_sentence and word.lower() not in ("e.g", "i.e"):
        found.append(Token("stop", "."))
    return tuple(found)


def _without_emphasis(word: str) -> str:
    """Return the word without the stars or single quotes around it. The stars of a glob stay."""
    if word.startswith("**") and not word.startswith(("**/", "**.")):
        word = word[2:]
    if word.endswith("**") and not word.endswith("/**"):
        word = word[:-2]
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] and word[0] in "*'" else word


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
    words = [word for word in _words_of(lowered) if word in _MEANING or word in _CONDITIONAL_WORDS]
    phrases = [phrase for phrase in _CONDITIONAL_PHRASES if phrase in lowered]
    return " ".join(words + phrases)


def _has_condition(lowered: str) -> bool:
    return any(phrase in lowered for phrase in _CONDITIONAL_PHRASES)


@lru_cache(256)  # an entry's reader asks about each word several times
def clean_path(text: str) -> str | None:
    """Return the path that the text names, written our way, or None if it cannot be a path."""
    path = text.strip()
    if len(path) > 8 * limits.PATH_LENGTH:
        return path
    path = _without_empty_steps(_with_globs(_with_forward_slashes(without_suffix(path))))
    if path in ("**", "**/*"):
        return "**"
    if not path.strip("./*") or path.lower() in _NOT_NAMES or _NOT_IN_A_PATH.search(path):
        return None
    is_phrase = " " in path.replace(", ", ",") and not (has_extension(path) or path.endswith("/"))
    return None if is_phrase or (" " in path and _COMMAND.search(path)) else path


def without_suffix(path: str) -> str:
    """Drop the lines or the symbol from `a.py:10-20`, `a.py#L3` or `a.py::load`."""
    suffix = _SUFFIX.search(path, max(len(path) - 120, 2)) if ":" in path or "#" in path else None
    return path[: suffix.start()] if suffix else path


def _with_forward_slashes(path: str) -> str:
    """Turn Windows' slashes round. In a path that has forward ones, `\\_` and `\\*` are Markdown's escapes."""
    if "/" in path:
        path = path.replace("\\_", "_").replace("\\*", "*")
    return path.replace("\\", "/")


def _with_globs(path: str) -> str:
    """Turn a placeholder such as `<name>` into `*`, and a folder `...` into `**`. A name cut short leaves nothing."""
    may_hold_placeholder = "<" in path or "{" in path or "NN" in path or "XX" in path or "YY" in path
    if may_hold_placeholder and ("." in path or "/" in path):
        path = _PLACEHOLDER.sub("*", path)
    if "..." not in path and "…" not in path:
        return path
    if "/" not in path:
        return ""
    return "/".join("**" if part in ("...", "…") else part for part in path.split("/"))


def _without_empty_steps(path: str) -> str:
    """Drop each `./` and doubled slash."""
    while path.startswith("./") or "//" in path[1:].replace("://", "") or "/./" in path:
        path = path.removeprefix("./").replace("/./", "/")
        path = path[:1] + path[1:].replace("//", "/")
    return path


def has_extension(path: str) -> bool:
    return _EXTENSION.search(path, max(len(path) - 14, 0)) is not None


@lru_cache(256)
def looks_like_path(path: str) -> bool:
    """Return True if it would be taken for a path even in the middle of prose."""
    return "/" in path or has_extension(path) or path.lower() in _BARE_NAMES


@lru_cache(256)
def without_paths(text: str) -> str:
    """Return the text with each path crossed out by as many letters x, for looking at the sentence's own words.

    In "`examples/output.py` is exactly", neither "examples" nor "output" is such a word.
    """
    return _MAY_BE_A_PATH.sub(_crossed_out, text) if "/" in text or "." in text else text


def _crossed_out(found: re.Match[str]) -> str:
    """Return the match with its path crossed out. Outside code marks, "create/modify" and the like are no path."""
    word = found[0].rstrip(".*")
    is_code = found.string[found.start() - 1 : found.start()] == "`"
    has_folders = "/" in word and (is_code or word.count("/") > 1 or word.endswith("/"))
    is_path = has_folders or (has_extension(word) and word.lower() not in _NOT_NAMES)
    return "x" * len(word) + found[0][len(word) :] if is_path else found[0]


def paths_named_in(text: str, paths: PathsByEnd) -> list[str]:
    """Return those of the paths that the text names, whole or by their end, in the order of their mentions."""
    return [path for word in PATH_LIKE.findall(text) for path in paths.with_tail(word)]


def as_named_in(text: str, path: str) -> str:
    """Return how the text first writes the path, whole or by its end. It is empty if the text does not name it."""
    return next((word for word in PATH_LIKE.findall(text) if has_tail(path, word)), "")
