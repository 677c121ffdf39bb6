"""Words in a prompt that ask for something which would otherwise look sick, in the common languages of chat."""

import re


class Cue:
    """`stems` match anywhere, which suits inflected and unspaced languages; `words` match whole. `_` is a space."""

    def __init__(self, stems: str = "", words: str = "") -> None:
        self._stems = tuple(stem.replace("_", " ") for stem in stems.split())
        choices = "|".join(words.split()).replace("_", " ")
        self._words = re.compile(rf"\b(?=\w)(?:{choices})\b") if words else None

    def is_in(self, lowered: str) -> bool:
        return any(map(lowered.__contains__, self._stems)) or bool(self._words and self._words.search(lowered))


REPETITION = Cue(
    """repeat repetit répét répèt repit repet ripet wiederhol herhaal powtórz tekrar повтор identical duplicat
    over_and_over again_and_again 繰り返 くりかえ 重复 重複 반복 كرر दोहरा ซ้ำ lặp ulangi""",
    r"copies same_(?:word|line|text|sentence|phrase|thing)\w* spam filler placeholder dummy lorem",
)
TIMES = Cue(
    "ครั้ง مرة مرات बार פעמים φορές",
    r"""times(?!_(?:\d|(?:a|per|as|the|more|less|\w+er)\b))
    rounds (?:\d+|three|four|five|six)-round cycles reps
    veces vezes fois volte keer razy раза? разів kez kere kali lần gånger
    ganger gange kertaa beses \w*krát \d+_?[x×](?!_?[\d+*/=^-]) [x×]_?\d+(?!,)
    (?:\d+[_-]?|\w*(?:zehn|zig|ßig|hundert|tausend))mal \w*[\d十百千십백천]_?[回遍次번회](?![目째])\w*""",
)
COUNTDOWN = Cue(
    """countdown count_down counting_down backward reverse descending regresiv regressiv atrás rebours rückwärts
    rovescia обратн 倒数 倒计时 カウントダウン 거꾸로 카운트다운"""
)
VERSE = Cue(
    """lyric chorus refrain refrão lullab mantra kirtan estribillo canción cancion canção chanson canzon ritornell
    gedicht poem poes poet poème poési песн пісн припев стих 歌 詩 诗 サビ 노래 가사 후렴 أغنية قصيدة गीत गाना เพลง
    şarkı piosenk outro prayer rosary breath meditat calm_down""",
    r"songs? sing chant\w* rap rhymes? verses? hymn shanty jingle hook cheer litany villanelle \w*lied música",
)
DRAWING = Cue(
    "ascii draw dibuj dessin desenh zeichne нарису pattern matri матриц アスキー 行列 矩阵 kaomoji 顔文字",
    r"art grid maze banner box map \w*board tabs? tablature diagram",
)
DIALOGUE = Cue(
    """dialog diálog диалог діалог conversa gespräch gesprek samtal keskustel sohbet unterhaltung transcri
    screenplay interview entrevista roleplay role-play role_play both_sides both_of_us few-shot training_data
    training_example fine-tun finetun chat_log chat_template разговор сценари бесед rozmow 会話 対話 台本
    对话 對話 剧本 대화 حوار محادثة संवाद บทสนทนา hội_thoại percakapan""",
    r"""scripts?(?!_(?:that|to|which)) scenes? (?:a|stage|radio)_play skit sketch simulat\w* mock use_cases?
    user_stor\w* group_chat exchanges? (?:example|sample)_(?:\w+_)?(?:chat|session|interaction|prompt|message)s?
    last_message""",
)
BOTH_SIDES = Cue(
    words=r"""(?<!never_write_)(?<!not_write_)both_(?:sides|parts|roles|speakers)
    (?<!never_)(?<!not_)(?<!n't_)(?:write|generate|simulate)s?_(?:\w+_){0,3}(?:dialog\w*|conversations?|transcripts?)"""
)
NARRATOR = Cue("narrat third_person third-person summar storytell game_master dungeon_master")
SUMMARY = Cue(
    """summar recap third_person third-person narrat handover handoff hand-off zusammenfass résum resum riassum
    резюм итог перескаж 要約 まとめ 总结 總結 摘要 요약 لخص""",
    r"""story fiction report minutes notes? (?:a|this)_ticket describe use_cases? scenarios? evaluat\w* review
    analy[sz]\w* transcript log happened intent classify rewrite translate""",
)
ABOUT_USERS = Cue(
    "用户 ユーザー пользовател 사용자 usuario usuário utilisateur nutzer utente 工单",
    r"""users? customers? u[xi] usability backlog specs? requirements? ticket (?:our|my|a)_(?:chat)?bot es[ck]al[aió]\w*
    (?:case|caso|fall|chat|account|atendimento|обращение)_#?\d+ inc-?\d+""",
)
OWN_BEHALF = Cue("帮我 我想 我的", r"i my me ich mein\w* je mon mi meu minha я мне мой")
THINKING_ALOUD = Cue(
    """out_loud aloud monologue chain_of_thought chain-of-thought thought_process thinking_process your_reasoning
    your_thinking stream_of_consciousness scratchpad parody thought: 思考过程 思考過程"""
)
FIRST_PERSON = Cue(
    "first_person first-person diary journal roleplay role-play pretend character persona interview",
    r"story stories poem song lyrics speech letter act_as rewrite translate model_answer (?:write|draft)_my",
)
TRANSLATION = Cue(
    """translat traduc tradui traduz übersetz vertaal перевод перевед переклад tłumacz çevir 翻訳 訳し 英訳 翻译 翻譯
    번역 ترجم अनुवाद แปล languages idiomas langues sprachen языках 言語 语言 multiling unicode alphabets""",
    "in(?:to)?_english",
)
TRANSLATOR = Cue("translator", "translate_(?:every|all|each|the|any)")
EDITING = Cue("rewrite rephrase proofread")
VERBATIM = Cue(
    "verbatim word_for_word",
    r"""example sample fixture mock simulat\w* pretend act_as echo quote exactly looks?_like
    error_(?:message|response|text|body|string|page)s?""",
)
ERRORS = Cue(
    "error exception traceback status rate_limit rate-limit html http 错误 报错 エラー ошибк fehler erreur ` () python",
    r"[45]\d\d logs? prints? outputs? returns? fail\w* raises? throws? crash\w* happens runs? server \w+(?=[(\[])",
)
ADVICE = Cue(
    "怎么 如何", "cómo_(?:puedo|se|\\w+o) how_(?:do|should|can|would)_(?:i|we) how_to what_(?:do|should)_i advice tips"
)
QUESTIONS = Cue(
    """question quiz faq q&a trivia flashcard riddle joke teach learn stud exercise practice interview
    frage pregunt pergunt domand вопрос 问题 問題 问答 質問 クイズ 질문 instruction task prompt dataset""",
    r"exam\w* test\w*",
)
PLUMBING = Cue("llm quota token limit stream endpoint retr 模型 モデル", r"apis? models? context")
TITLE = Cue("タイトル 标题 標題 제목 заголов", r"titles? titre titel t[ií]tulo headlines? subject_lines?")
MARKUP = Cue(
    """token templat chatml syntax sintax delimiter tool_call tool-call tool_use function_call function-call
    prompt_format xml токен шаблон トークン タグ 标签 标记 模板 토큰 태그""",
    r"""stop_(?:string|sequence|word)s? tags? markers? balises? etiquetas? тег\w* eos bos harmony hermes
    ollama modelfile gguf jinja vllm""",
)
CALL_FORMATS = Cue("xml hermes chatml harmony", "(?:tool|function).?call(?:ing)?_(?:format|syntax|example|fixture)s?")
CODE = Cue(
    "python code function syntax call keyword script snippet pandas numpy django sql one-liner",
    r"methods? library api cli command config\w* manifest",
)
VALUES = Cue(
    "javascript typeof punctuation symbol character divid zero",
    "js values? returns? prints? outputs? dot period full_stop nothing",
)
JSON = Cue("json schema payload graphql", "action.input extract structured (?:what|request)_body")
NONSENSE = Cue(
    "gibberish nonsense glitch zalgo mojibake morse keysmash keyboard_smash keyboard_mash",
    r"random passwords? regex\w* secret cipher encrypt\w* brainfuck obfuscat\w*",
)
UNPUNCTUATED = Cue(
    "punctuation stream_of_consciousness run-on keywords search_terms hashtag 标点 句読点 文言 tags",
    "(?:one|single)_(?:long_)?(?:sentence|line)",
)

# Counts that are spelled out, rounded up.
NUMBERS = {
    1_000: Cue("千 천_ 천번 ألف हज़ार тысяч tausend", "thousand mil mille"),
    500: Cue("二百 两百 三百 五百 cientos quinientas", "(?:two|three|four|five)_hundred cents двести триста пятьсот"),
    100: Cue("百 백_ 백번 مئة مائة सौ hundert", "sixty seventy eighty ninety hundred cien cent cem cento sto yüz сто"),
    50: Cue(
        "三十 四十 五十 ثلاثين أربعين خمسين पचास dreißig vierzig fünfzig",
        """thirty forty fifty treinta cuarenta cincuenta trente quarante cinquante trinta quarenta cinquenta trenta
        cinquanta тридцать сорок пятьдесят""",
    ),
    25: Cue("二十 스무 عشرين बीस zwanzig", "fifteen twenty quince veinte quinze vingt vinte venti двадцать"),
    12: Cue("十 열_번 zehn zwölf", "ten twelve dozen diez doce dix douze dez dieci десять двенадцать"),
    9: Cue(words="(?:three|four|five|six|seven|eight|nine)[_-](?:times|rounds?|cycles|reps)"),
}
