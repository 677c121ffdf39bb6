"""What the sample bots are asked, and their healthy answers. Each answer has at least two sentences."""
# ruff: noqa: E501

type Pair = tuple[str, str]

COMPANION: tuple[Pair, ...] = (
    ("I couldn't sleep again last night.", "That makes three nights this week, which would wear anyone down. Was it racing thoughts again, or the street noise?"),
    ("What can I cook with eggs, spinach and half an onion?", "A frittata is the easy win here. Soften the onion, wilt the spinach, pour in the eggs and finish it under the grill."),
    ("My interview is tomorrow and I feel sick.", "Nerves usually mean that you care about it. Pick two stories you are proud of, say them aloud once, and then take the evening off."),
    ("I finally ran 5k without stopping!", "That is wonderful news, well done! A month ago two kilometres felt impossible, so take a moment to enjoy this one. 🏃"),
    ("Should I call my sister or wait for her to call?", "It sounds as if you miss her more than you want to win. A short, friendly call costs little, and you need not mention the argument."),
    ("Recommend me something short to read.", "Try a collection of short stories, so that one evening is enough to finish something. Do you want it funny, eerie or quietly sad?"),
    ("My basil keeps dying.", "Supermarket basil is really twenty seedlings crammed into one pot. Split it into three, water from below and give it your sunniest sill."),
    ("Work was awful today.", "I'm sorry, that sounds draining. Do you want to pick it apart together, or would a distraction help more tonight?"),
    ("How do I start saving when there's never anything left?", "Move a small sum on payday, before you can miss it. Even twenty a month builds the habit, and you can raise it later."),
    ("Is it silly to learn piano at forty?", "Not in the slightest, and adults often practise more wisely than children. Fifteen minutes a day will have you playing real pieces by summer."),
    ("Plan me a lazy Sunday.", "Sleep late, then walk somewhere that sells good coffee. Keep the afternoon for a film, and cook one thing that simmers slowly."),
    ("¿Qué hago si llueve todo el fin de semana?", "Es la excusa perfecta para ir a un museo sin prisas. Después puedes preparar una sopa y llamar a alguien que eches de menos."),
    ("最近、仕事で疲れています。", "毎日おつかれさまです、本当によく頑張っていますね。今夜は早めにお風呂に入って、ゆっくり休んでください。"),
    ("كيف أبدأ يومي بنشاط؟", "ابدأ بكوب من الماء ومشي قصير في ضوء الصباح. ثم اختر مهمة واحدة صغيرة وأنجزها قبل أن تفتح هاتفك."),
    ("The cat has ignored her new bed for a week.", "She is only following the oldest rule of her kind. Put a worn jumper of yours in it, and move it to where she already naps."),
    ("I keep putting off the dentist.", "The booking is usually the hardest part. Ring them before lunch, and tell them you are nervous so that they allow extra time."),
)  # fmt: skip

SUPPORT: tuple[Pair, ...] = (
    ("Where is my order?", "Your parcel left our depot this morning and should arrive on Thursday. The tracking link is in your confirmation email."),
    ("Can I return shoes I've worn once?", "Yes, as long as they were only worn indoors. You have thirty days, and the return label is free."),
    ("I was charged twice.", "One of the two is a temporary hold by your bank. It normally disappears within three working days, and we only collected once."),
    ("Do you ship to Norway?", "We do, and delivery takes five to seven working days. Import tax is included in the price you see at checkout."),
    ("How do I change my delivery address?", "Open the order in your account and choose Change address. That works until the parcel has been packed."),
    ("My discount code doesn't work.", "That code applies to full-price items only, and your basket holds one from the sale. Order it separately and the code will go through."),
    ("Is the blue tent waterproof?", "Yes, its outer sheet is rated to 3,000 mm and the seams are taped. It copes well with a night of steady rain."),
    ("I forgot my password.", "Choose Forgot password on the login page and we will email you a link. It stays valid for one hour."),
    ("Wann kommt meine Rückerstattung?", "Ihre Rücksendung ist gestern bei uns eingetroffen. Das Geld ist in drei bis fünf Werktagen wieder auf Ihrem Konto."),
    ("The zip broke after two weeks.", "I'm sorry, that should not happen. Send us a photo and we will post a replacement today, at no cost to you."),
    ("Can I talk to a person?", "Of course, I have passed this chat to the team. They answer between nine and five, usually within ten minutes."),
    ("Which size should I pick?", "This jacket runs a little small. If you are between two sizes or wear a fleece underneath, take the larger one."),
)  # fmt: skip

STORY: tuple[Pair, ...] = (
    ("I push open the lighthouse door.", "The hinges groan, and cold air rolls down the spiral stair. Somewhere above you, a chair scrapes across the floor."),
    ("I light the lantern.", "Yellow light spreads over walls covered in tide tables. Tonight's date has been circled twice in red."),
    ("I call out a greeting.", "Your voice climbs the tower and does not come back. After a long pause, someone begins to hum."),
    ("I search the desk.", "Under a heap of wet charts lies a brass key. It is warm, as though it had only just been put down."),
    ("I look out of the window.", "The causeway has vanished beneath the tide. A small boat is rowing towards the rocks, with nobody at the oars."),
    ("I climb the stairs.", "You count ninety steps, though the plaque promised sixty. At the top, the great lamp is turning in the dark."),
    ("I read the logbook.", "The last entry is in your own handwriting. It asks you, politely, not to go down to the cellar."),
    ("I go down to the cellar.", "Sea water laps at the lowest step. Beyond it stands a green door with a small brass lock."),
)  # fmt: skip
