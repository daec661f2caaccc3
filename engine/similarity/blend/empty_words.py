"""Words that frame a report without saying what it is about. They count, but are no reason to give."""

_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march april may june
july august september october november december today yesterday tomorrow tonight morning afternoon evening
night overnight day week weekend month year hour minute time ago early earlier late later recent recently"""
_REPORTING = """say says said tell told add ask announce report state statement claim comment confirm deny
declare explain insist admit note warn suggest describe believe think thought know known knew expect
according speak spoke spokesman spokeswoman spokesperson reveal show shown find found"""
_LIGHT = """mr mrs ms dr people man thing way lot new good big like likely want need come came going went got
getting took taken taking making given gave look use include continue try set seen saw help cent percent
million billion thousand hundred second number"""

# By language. Each word stands for all that share its stem.
EMPTY_WORDS = {"en": f"{_CALENDAR} {_REPORTING} {_LIGHT}"}
