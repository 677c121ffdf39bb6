from tests.processes import Site, wait_until

REPLIES = 1500
PREPARE = f"""
from conversations.services import rescans
from conversations.services.replies import Draft, store_turns
bot = Bot.objects.get()
bot.rules = {{"loop": {{"mode": "off"}}, "low_diversity": {{"mode": "off"}}}}
thread = Thread(bot=bot, key="long", source="import")
store_turns([Draft(thread, "assistant", "You live by the sea." + " Brighton." * 40) for _ in range({REPLIES})])
rescan = rescans.start(Bot.objects.get(), actor="owner")
rescans.work(rescan.pk, seconds=60)
rescans.apply(rescan, actor="owner")
"""


def test_a_rescan_outlives_a_killed_worker_and_changes_each_reply_once(tmp_path):
    with Site(tmp_path) as site:
        site.bot()
        site.python(PREPARE)
        progress = "SELECT state, done FROM conversations_rescan"
        worker = site.worker()
        wait_until(lambda: site.sql(progress)[0][1] > 0)
        worker.crash()
        assert site.sql(progress)[0][0] == "applying"

        site.worker()
        wait_until(lambda: site.sql(progress) == [("applied", REPLIES)])
        assert site.sql("SELECT count(*) FROM conversations_curation") == [(REPLIES,)]
        assert site.sql("SELECT trip_count FROM conversations_thread") == [(REPLIES,)]
        assert site.sql("SELECT sum(count) FROM conversations_tally WHERE counter = 'tripped'") == [(REPLIES,)]
