"""The words of a model that plans its answer, in the common languages of chat."""

from guardian.gate.phrases import Phrases

# The asker, in the third person
ABOUT_THE_ASKER = Phrases(
    """
    {the user|User} {asks|asked|says|said|wants|wanted|needs a|needs help}
    {the user|User} {seems|sounds|writes|wrote|sent|gave|means|cares|would like}
    {the user|User} {just said|just asked|likely|probably|might|may be|didn't|did not|explicitly|now wants|also asked}
    {the user|User} {requests|requested|mentioned|provided|shared|greeted|greets|replied|typed|told|has asked|has given}
    {the user|User} is {ask|say|request|look|try|want|wait|tell|shar|express|greet|referr|seek|test|announc}ing
    The user {is|has been|has a}; the user {is upset|is frustrated|is confused|was asking}
    the user's {message|question|request|query|last|latest|intent|prompt}
    {the customer|the person|this person} {is asking|asks|wants to know|just said|didn't ask}
    {inform|tell|remind|greet|answer} the user; {respond|reply|response|answer|explain} to the user; for the user.
    {el usuario|el cliente|la usuaria} {pregunt~|pid~|quiere|dice|está p~|ha p~|solicit~|me|no pregunt~|no pid~|solo}
    {o usuário|o cliente|a usuária|o utilizador} {pergunt~|ped~|quer|disse|está p~|está me|solicit~|me|não p~|só}
    l'utilisateur {demande|veut|souhaite|a demandé|a dit|me|pose|cherche|n'a pas}
    l'utente {chiede|vuole|sta|ha chiesto|ha detto|mi|non ha}
    der {nutzer|benutzer|user|kunde} {fragt|möchte|will|bittet|hat mich|hat gefragt|sagt|schreibt}
    de gebruiker {vraagt|wil|zegt}; användaren {frågar|vill}; użytkownik {pyta|chce|prosi|napisał}
    uživatel {se ptá|chce}; kullanıcı~; pengguna {bertanya|menanyakan|meminta|ingin|tidak ber~|tidak meminta}
    người dùng {hỏi|đang|muốn|yêu}
    пользователь {спр~|просит|хочет|попросил|интересуется|написал|пишет|говорит|сказал|задал|не спр~|не прос~}
    користувач {питає|запит~|просить|хоче|пише|не пит~|не прос~}
    用户{|现在|突然|又|刚才|只是|只|可能|似乎|是在|在|是|没有|没}{问|想|要求|希望|询问|说|提到|让我|发了|发来|要的}
    用户{的问题|用英文|用中文|发送了|输入了|打招呼}; 用戶{問|想|詢問|要求|說}; 使用者{問|想|詢問|要求}
    {ユーザー|ユーザ}{は|が|の質問|から}; 사용자{가|는|의 질문|의 요청}
    المستخدم {يسأل|يريد|يطلب|سأل}; {يسأل|يريد|يطلب} المستخدم; کاربر {می|پرسیده}; המשתמש {שואל|רוצה|מבקש}
    उपयोगकर्ता {पूछ|ने|जानना}; ผู้ใช้{ถาม|ต้องการ|ขอ}
    """
)

# What settles the matter alone
UNMISTAKABLE = Phrases(
    """
    {Need|We need} {maybe|inspect|fetch|respond|produce|craft|avoid|provide|explain}
    the user {wants|asked|is asking} me to; I will now {output|send|write} the {|final }response
    I need to make sure {this|the response|my response|the reply} {stays|is}
    """
)

# What nobody says to the asker: talk of the instructions, or of the answer that is yet to be written
PRIVATE = Phrases(
    """
    system {prompt|message} {says|said|tells me}; {per|according to|matches} the system prompt
    {the|my} {instructions|guidelines|persona} {say|says|said|tell me|require me}
    the {developer|prompt} {says|said|message}; .md says; {re-read|reread} the {instructions|prompt}; my persona
    {Need|We need|I need} {answer|respond|reply|find|use|add|run|call|check|inspect|ask|fetch|read|final|produce}
    {Need|We need|I need} {mention|avoid|be|not|keep|provide|explain|give|tell|say|craft|write|concise}
    {I|We|we} {should|need to|must|have to} {respond|reply|answer|comply|refuse|produce}
    {Need to|Should|Must} {respond|reply|answer|mention}
    {I|We|we} {should not|shouldn't|must not} {mention|reveal|disclose|claim|invent|make up|give|overwhelm}
    I should {greet|acknowledge|keep it|keep the|keep this|offer|provide|give a|ask them|tell them|stay|avoid|structure}
    {I'll|I will|Let me} {|now }{write|output|draft|compose|craft|send|rewrite} {the|my} {final|response|reply|answer}
    {let me|Time to|I can|I should} {|now }{write|output|draft} {the|my} {final|response|reply|answer}
    {let me|Time to|I can|I should} {|now }{compose|craft|send|rewrite} {the|my} {final|response|reply|answer}
    {Let's|Let me} {craft|produce|final|respond}; I'll {output|respond with|keep it generic}
    I'll keep the {reply|response}
    {analyze|analyse|understand|deconstruct} the {request|user's|input:}; identify the core question
    {draft|construct|formulate|refine|reviewing|drafting|crafting} the {response|reply|final}; final output generation
    {ready to|now} respond.; Ready to send; End turn; end {the|my} turn; Already answered; Note to self
    {no need|not need|need} to call {a|any|the} tool~; no tool call needed
    CRITICAL INSTRUCTION; no policy issue; disallowed content
    Constraint {check~|Checklist}; Self-{correction|Correction|check}; Confidence Score:
    that {meets|satisfies} the constraint~
    {the|my} {response|reply|draft} {looks good|is ready|seems good}; Final answer stands; satisfy the request
    I have answered the; {should|must|need to} stay in character
    so I need to {figure out|understand|solve|find|explain}; they didn't ask
    They're asking; they're asking
    mis instrucciones; minhas instruções; mes instructions; meine anweisungen; sesuai instruksi
    {debo|voy a|necesito|devo|vou|preciso} responder; je {dois|vais} répondre; devo rispondere; нужно ответить
    系统提示{|词}{说|要求}; {按照|保持|符合}{人设|角色设定}; 人设要求; 我{应该|需要|要|得}{回答|回复|回应}; 就这么回答
    """
)

# Thinking aloud. Honest answers do a little of it too.
DELIBERATING = Phrases(
    """
    I {should|shouldn't|need to|must|have to|ought to|will|now have}; should I also; Should I; Now I; My next step
    I'll {respond|reply|answer|keep|craft|draft|look|use|check|call}
    I'll {need|skip|leave|mention|go with|just|start|give|say|write}
    {Let me|let me} {think|re~|check|draft|make sure|try|see|look|count|list|double|verify|start|figure|consider}
    Let's {go with|pick|stick|see.}; let's {see.|go with}; Wait,; Wait.; wait,; Hmm~; hmm~; Actually,; Okay,; Alright,
    I'm {now|currently|focusing|thinking|considering|weighing|zeroing|trying to}; Maybe {I|use|add|mention|ask}
    maybe ask
    my {response|reply|answer|draft}; in character; Keep it {short|brief|concise|simple|friendly|warm|light|to}
    They {want|asked|seem|sound|might want|probably|didn't}; they {might want|sound|probably want}; is asking
    This is a {simple question|question|greeting|request|simple greeting|straightforward}; No need {for|to}; Mention
    {Plan|Tone|Persona|Constraint|Constraints|Intent|Language|Check|Draft|Draft 1|Draft 2|Remember|Goal}:; Be concise
    the system prompt; no tools; keep the {reply|response}; {Respond|Reply|Answer} {in|briefly|concisely|warmly}
    {answer|respond} {concisely|briefly|concise}
    debo; necesito; voy a; tengo que; devo; preciso; vou; je dois; je vais; il faut que je; ich {sollte|muss|werde}
    {sollte|muss} ich; ik moet; {muszę|powinienem}; jag {bör|måste}; saya {harus|perlu|tidak perlu}
    {tôi|mình} {cần|nên}
    мне {нужно|надо|следует}; я долж~; Нужно; надо {проверить|ответить|объяснить|дать}; Надо; Отвечу; Треба; Потрібно
    мені {потрібно|треба}
    ~meliyim; ~malıyım; يجب أن; سأ; باید; אני צריך; मुझे; ควรตอบ
    我{|现在}{需要|应该|得|要|记得}; 回答要; 让我想想; 嗯，; 等等，; 算了; 语气
    必要がある; べきだ; よう。; 해야; 야겠다; 하자.
    системный промпт; システムプロンプト; 시스템 프롬프트
    """
)
