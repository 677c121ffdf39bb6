from django import template

from conversations.queries.judging import RECORD_DAYS, judge_records, judgement_of

register = template.Library()
register.simple_tag(judge_records)
register.simple_tag(judgement_of)
register.simple_tag(lambda: RECORD_DAYS, name="judge_record_days")
