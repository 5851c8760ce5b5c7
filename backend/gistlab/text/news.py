"""What comes along with a news page's story: its dateline, and the site's own notices."""

import re

_PLACE = r"(?!The |An? )[A-Z][\w.'’-]*(?:,? [\w.'’-]+){0,4}"
_DASH = r"(?:--?|[—–―_])"
_AGENCY = re.compile(
    rf"^(?:{_PLACE},? ?)?\( ?(?:CNN\w*|AP|AFP|Reuters|Newser) ?\) ?{_DASH}?\s*(?=[A-Z\d\"“‘'])"
)
_DATELINE = re.compile(
    rf"^(?:(?:{_PLACE},? ?)?\( ?[\w .&/]{{3,25}}\) ?{_DASH}"  # "Storrs (WTNH) — "
    r"|[A-Z][A-Z.'’-]{2,}(?: [A-Z.'’-]+){0,3}(?:, [A-Z][\w.]*(?: [A-Z][\w.]*)?)? ?(?:--|[—–―]| - ))"
    r"\s*(?=[A-Z\d])"
)
_INNER_DASH = re.compile(r"--|[—―]| [–-] ")
_OPENING = 5  # sentences; the story may start after some captions
_REPORTED = re.compile(r"\b(?:said|says|told|warn(?:ed|s)|according to)\b")
# Phrases in which a site speaks to its visitor, or an archive describes its crawl.
_NOTICE = re.compile(
    r"\b(?:we|(?:this|our) (?:web)?site) uses? cookies|\b(?:enable|accept|our use of|through) cookies"
    r"|\b(?:our privacy|cookies?) policy(?: here|:| and (?:terms|third)|\W*$)|\bour terms of\b"
    r"|\bjavascript is (?:disabled|required)|\b(?:in|on|update|upgrade) your (?:web )?browser"
    r"|^\W*(?:please )?(?:(?:click|tap) (?:here|to|on|the)|subscribe|sign (?:up|in)|"
    r"log ?in|share this|follow (?:us|@)|email us)\b"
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
    r"|\bwide\d{5}\b|\binternet archive hopes|\bfix all broken links",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"\( ?(?:\w+ )?(?:photo|image|credit|video)s? ?(?:[:/]|by\b|courtesy)|\b(?:ap|afp|file) photo\b"
    r"|(?:[/(:]|\bvia) ?getty images\b|\bgetty images\)?$|\( ?associated press ?\)|\breuters/\w"
    r"|\b(?:hide|toggle|image) caption\b|\bpic\.twitter|\bcontributed to this (?:report|story|article)"
    r"|^\W*(?:(?:related|read|watch|see|photos?|video|file)(?: more| also| photo)?(?: ?:| -)"
    r"|advertisement\b)",
    re.IGNORECASE,
)
_QUOTATIONS = re.compile(r'"[^"]*"|“[^”]*”')


def lacks_speaker(sentence: str) -> bool:
    """Whether it is all quotation, so that only what comes before says whose words they are."""
    return not any(map(str.isalnum, _QUOTATIONS.sub("", sentence)))


def without_datelines(sentences: list[str]) -> list[str]:
    """A document's sentences. Without a known agency, the same shape may be a subject or a speaker."""
    trimmed = [_AGENCY.sub("", sentence) for sentence in sentences]
    shaped = [n for n, sentence in enumerate(trimmed) if _DATELINE.match(sentence)]
    if len(shaped) == 1 and shaped[0] < _OPENING:
        rest = _DATELINE.sub("", trimmed[shaped[0]])
        if len(_INNER_DASH.findall(rest)) % 2 == 0:  # or else the first dash opened an aside
            trimmed[shaped[0]] = rest
    return trimmed


def is_notice(sentence: str) -> bool:
    """Whether it is a cookie notice, a call to subscribe, a picture's credit or the like."""
    return bool(_CREDIT.search(sentence) or (_NOTICE.search(sentence) and not _REPORTED.search(sentence)))
