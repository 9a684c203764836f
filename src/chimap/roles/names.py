"""What people call counts, identifiers, weights, totals, bases and nets. A name is evidence, and values confirm it."""

import re
from collections.abc import Sequence
from functools import cache, partial

_pattern = partial(re.compile, flags=re.IGNORECASE)


def _word(choices: str) -> re.Pattern[str]:
    return _pattern(rf"(.*[\W_])?({choices})([\W_].*)?")


COUNT = _pattern(r" *(n|nb|num|number|cases|cnt|counts?|freq(uency|uencies|s)?|effectifs?|anzahl) *")
IDENTIFIER = _pattern(
    _word("id|respondent|respid|caseid|record|serial|index").pattern + "|.*(?-i:[a-z]I[Dd])|Unnamed.*"
)
RESPONDENT = _word("id|respondent|respid|consumer|assessor|panell?ist|judge|taster|subject|participant|person")
LABEL = _pattern(
    r"(.*[ _.])?(id|code|no\.?|nr|#|labels?|rows?|index|year|age|site|plot|store|zip|postcode|sample|station|wave)"
)
MEASUREMENT = _word("age|âge|alter|income|salary|price|amount|height|weight|years?|hours|minutes|score")
WEIGHT = _pattern(_word("w|wt|wgt|poids|gewicht").pattern + "|.*weight.*")
YEAR = _word("years?|yr|dates?|start|end|année|annee|jahr|año|ano")
WAVE = _word("wave|years?|quarter|month|period|vague|année|welle|jahr|ola|año|onda")
COORDINATE = _pattern(_word("lat|latitude|lon|lng|longitude|easting|northing|utm[xyen]?|coords?").pattern + "|x|y|long")
SITE_MEASURE = _word("depth|elevation|altitude|temp|temperature|salinity|ph|slope|aspect")
COVARIATE = _pattern(
    r"(mean |median )?(altitude|elevation|depth|humidity|moisture|rainfall|dist(ance|\.) to .*|temperature|age|income|"
    r"population|area|eff(ort)?|years (of )?education)( ?\(.*\))?"
)
SEQUENCE = _pattern(r"(time|age|depth|date|tiempo|edad|profondeur|tiefe)([ _.(]+(cal|bp|ka|yr|years|cm|m\b).*)?")
GROUP_CODE = _pattern(r"(cluster|klaster|groupe?|gruppe|grupo|classe?|zone|phase|region|type)([ _.]?(id|no|nr))?")
PLATFORM = _pattern(
    r"ip ?address|responseset|response type|distribution ?channel|user ?language|duration \(in seconds\)|collector id|"
    r"last page|start language|redcap_\w+|_(uuid|submission_time|submitted_by|validation_status|status)|__version__"
)
"""What survey platforms record beside the answers."""
PLATFORM_WORD = _pattern(r"status|finished|progress|seed|\w+_complete")
"""The same, where a name could also be that of a question."""

GRAND_TOTAL = _pattern(r"(grand )?totals?:?")
TOTAL = _pattern(
    r"\W*((grand|row|column|col|(un)?weighted)[ _.-]+)?"
    r"(totals?|sum|sigma|all|base|totale|totaal|summe|gesamt|insgesamt|ensemble|suma|soma|итого|всего|合计|总计|合計|総計|総数|합계|toplam|ogółem|celkem)"
    r"\W*($|[(:=].*|général|general|geral|respondents|sample|n\W*\d*)"
)


_BASE = (
    r"(bases?|basis|n|sample size|respondents|répondants|interrogés|effectifs?|échantillon|befragte|fallzahl|"
    r"stichprobe|encuestados|entrevistados|muestra|respondentes|inquiridos|amostra)"
)
_KIND = (
    r"((un)?w(eigh)?te?d|effective|column|col|row|total|(un)?gewichtete?|(non )?pondérée?|brute|"
    r"(no |não |sin )?ponderad[ao]|real|efec?tiva)"
)
BASE = _pattern(rf"\W*{_BASE}\W*")
"""Each may also be an ordinary word."""
SURE_BASE = _pattern(
    rf"\W*({_KIND}[ _.-]+({_BASE}|sample)\b.*|{_BASE}[ _.-]+{_KIND}\b.*|(un)?weighted total\b.*|"
    r"(bases?|basis) *[(:=].+|sample size\b.*|(number|no\.?) of (respondents|interviews)|"
    r"taille de l.échantillon|stichprobengröße|tamaño de (la )?muestra|tamanho da amostra)"
)
UNWEIGHTED = _pattern(
    r".*(unw(eigh)?te?d|effe[ck]tiv|efec?tiva|ungewichtet|non pondér|brute|(no|não|sin) pondera|\breal\b).*"
)
NET = _pattern(r"\W*(net|netto|neto|total|summe|suma|soma)\b.*|.*[ (:-](net|total|insgesamt)\W*")
"""Each may also begin or end an ordinary label, such as Net fishing."""
SURE_NET = _pattern(
    r"\W*((?-i:NET)\b.*|net *[:-] .*|(sub|sous)[ -]?tota(l|le|ux)\b.*|zwischensumme\b.*|"
    r"(top|bottom|mid(dle)?|low)[ -]*[0-9]?[ -]*box(es)?\b.*|(t2b|t3b|b2b|b3b)\b.*)|"
    r".*([(\[]net[)\]]|(?-i: NET))\W*"
)
ELECTORATE = _pattern(
    r"\W*(electorate|(registered |eligible )?(voters|electors)|(total )?valid votes|votes cast|inscrits|votants|"
    r"(suffrages )?exprimés|wahlberechtigte|wähler|wählende|gültige\b.*|censo|votantes|votos válidos|eleitores|"
    r"comparecimento|elettori|votanti|voti validi)\W*"
)
NON_ANSWER = _pattern(
    r"\W*(n/a|null|-9+|999+|not applicable|no answer|refused|prefer not to (say|answer)|none of (these|the above)|"
    r"(don.?t|do not) know|ne sait pas|weiß nicht|keine angabe|no sabe|ns/nc|não sabe)\W*"
)
STATISTIC = _pattern(
    r"\W*(mean( score)?|average|median|(std\.?|standard) *(dev|err)\w*|sd|se|s\.[de]\.?|error variance|"
    r"moyenne|médiane|écart[ -]type|mittelwert|media|média|mediana|promedio)\W*($|\(.*)"
)
COUNT_CELLS = _pattern(
    r"\W*(n|no\.|nb|number|counts?|freq(uency)?|effectifs?|anzahl|recuento|frecuencia|contagem|abs)\W*"
)
PERCENT_CELLS = _pattern(
    r"\W*((col(umn)?|row|in|en) *)?(%.*|per ?cent(age)?|pct|prozent|pourcentage|porcentaje|percentual)\W*"
)
OTHER_CELLS = _pattern(
    r"expected( count)?|((std\.?|standardized|adjusted) )?residual|index|sig(nificance)?\.?|column (comparisons|names)"
)


def either(*patterns: re.Pattern[str]) -> re.Pattern[str]:
    """One pattern for several."""
    return _pattern("|".join(f"(?:{own.pattern})" for own in patterns))


_LETTERS = re.compile(r"[^\W\d_]+")


def any_match(pattern: re.Pattern[str], labels: Sequence[str]) -> bool:
    """Most labels have no word that starts as one of the pattern's does, which is far quicker to find out."""
    # Labels that differ only in their last number, as Site 1 and Site 2 do, are all judged alike.
    starts, labels = _starts(pattern), list({own.rstrip("0123456789") + "1" * own[-1:].isdigit() for own in labels})
    chunks = set(" ".join(labels).lower().split())
    hints = {chunk for chunk in chunks for word in _LETTERS.findall(chunk) if word[:3] in starts}
    return bool(hints) and any(pattern.fullmatch(own) for own in labels if not hints.isdisjoint(own.lower().split()))


@cache
def _starts(pattern: re.Pattern[str]) -> frozenset[str]:
    return frozenset(
        word[:3] for word in _LETTERS.findall(re.sub(r"\\.|\[A?a-z]|\(\?-?i", " ", pattern.pattern).lower())
    )
