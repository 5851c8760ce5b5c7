"""What comes along with a news page's story: its dateline, and the site's own notices."""

import re

_PLACE = r"[A-Z][\w.'’-]*(?:,? [\w.'’-]+){0,4}"
_DATELINE = re.compile(
    rf"^(?:(?!The |An? )(?:{_PLACE},? ?)?\( ?[\w .&/-]{{2,25}}\) ?(?:--?|[—–―_:])\s*"  # "Denver (AP) — "
    rf"|(?:{_PLACE} )?\((?:CNN\w*|AP|AFP|Reuters|Newser)\) ?"
    r"|[A-Z][A-Z.'’-]{2,}(?: [A-Z.'’-]+){0,3}(?:, [A-Z][\w.]*(?: [A-Z][\w.]*)?)? ?(?:--|[—–―]| - )\s*)"
    r"(?=[A-Z\d\"“‘'])"
)
# Phrases in which a site speaks to its visitor, or an archive describes its crawl.
_NOTICE = re.compile(
    r"\b(?:we|(?:this|our) (?:web)?site) uses? cookies|\b(?:enable|accept|our use of|through) cookies"
    r"|\b(?:our|cookies?) (?:privacy |cookies? )?policy(?: here|:| and (?:terms|third)|\W*$)|\bour terms of\b"
    r"|\bjavascript is (?:disabled|required)|\b(?:in|on|update|upgrade) your (?:web )?browser"
    r"|^\W*(?:please )?(?:click|tap|subscribe|sign (?:up|in)|log ?in|share this|follow (?:us|@)|email us)\b"
    r"|\bplease (?:click|log ?in|sign|enable|try again|check (?:your|the url|back)|purchase a|enter)\b"
    r"|\bclick(?:ing)? (?:here|below|prev|next|on the link|\"|or navigating)|\bto continue reading\b"
    r"|\byour (?:inbox|e-?mail address|subscription|comments|notification|location history|tweets|website)\b"
    r"|\bour (?:\w+ )?(?:newsletters?|mailing list)\b"
    r"|\bthank(?:s| you) for (?:subscribing|signing up|reading)"
    r"|\byou (?:must|need to) (?:log|sign) ?in\b|\b(?:verification|confirmation) (?:e-?mail|message)\b"
    r"|\ball rights reserved|©|\bmay not be published|\bnon-commercial use only|\bdelivered weekday"
    r"|\bbreaking news (?:alerts|emails|update)|\bget push notifications|\bas an interest to stay\b"
    r"|\bpage (?:you (?:requested|were|are looking)|(?:was )?not found)|\bcheck back (?:soon|for|later)"
    r"|\b(?:feature is not available|video has been rented|transcript could not be|email notifications are)\b"
    r"|\b(?:this|these|focused|web|wide|experimental) crawls?\b|^\W*crawls? of\b|\bcrawl data\b"
    r"|\bto the wayback machine|\b(?:pages|version) that (?:are referenced|was live)|\barchive-it\b"
    r"|\binternet archive hopes|\bfix all broken links|\bcontributed to this (?:report|story|article)"
    r"|\( ?(?:\w+ )?(?:photo|image|credit|video)s? ?(?:[:/]|by\b|courtesy)|\b(?:ap|afp|file) photo\b"
    r"|\bgetty images\b|\( ?associated press ?\)|\breuters/\w|\b(?:hide|toggle|image) caption\b"
    r"|\bpic\.twitter"
    r"|^\W*(?:(?:related|read|watch|see|photos?|video|file)(?: more| also| photo)? ?[:-]|advertisement\b)",
    re.IGNORECASE,
)
_QUOTATIONS = re.compile(r'"[^"]*"|“[^”]*”')


def lacks_speaker(sentence: str) -> bool:
    """Whether it is all quotation, so that only what comes before says whose words they are."""
    return not any(map(str.isalnum, _QUOTATIONS.sub("", sentence)))


def without_dateline(sentence: str) -> str:
    return _DATELINE.sub("", sentence, count=1)


def is_notice(sentence: str) -> bool:
    """Whether it is a cookie notice, a call to subscribe, a picture's credit or the like."""
    return _NOTICE.search(sentence) is not None
