"""What people call counts, identifiers, weights, totals, bases and nets. A name is evidence, and values confirm it."""

import re
from collections.abc import Sequence
from functools import cache, partial

_pattern = partial(re.compile, flags=re.IGNORECASE)


def _word(choices: str) -> re.Pattern[str]:
    return _pattern(rf"(.*[\W_])?({choices})([\W_].*)?")


COUNT = _pattern(r" *(n|nb|num|number|cases|cnt|counts?|freq(uency|uencies|s)?|eff(ectifs?)?|anzahl) *")
AMOUNT = _pattern(
    r"((raw|total|obs|sum|mean)[ _.])?(values?|valor|valeur|wert|total|observation|abundance|abund|cover|density|"
    r"biomass|"
    r"counts?|individuals|nisp|mni|reads|quantity|qty|votes|voix|votos|stimmen|frecuencia|cantidad|quantidade|"
    r"häufigkeit|percent|кол-во( общ)?|количество)\W*"
)
"""What a table with a line for each cell may call its numbers."""
THING = _pattern(
    r"species|sp|spp|tax(on|a)|scientific.*|genus|esp[eé]cie|espèce|вид|таксон|otu|asv|term|word|lemma|party|"
    r"candidate|ware|type"
)
PLACE = _pattern(
    r"sites?|stations?|plots?|sitio|parcela|placette|участка|sample|quadrat|location|locality|context|assemblage|"
    r"doc(ument)?|text|author"
)
UNIT = _pattern(
    r"units?( of measure)?|uom|measures?|statistics?|indicators?|param(eter)?|metric|estimates?|unidad|unité|einheit|"
    r"medida"
)
TIME = _pattern(r"years?|time([ _]period)?|period[oe]?|ref_date|année|annee|jahr|zeit|año|ano|anno|rok")
IDENTIFIER = _pattern(
    _word("id|respondent|respid|caseid|record|serial|index").pattern + "|.*(?-i:[a-z]I[Dd])|Unnamed.*"
)
RESPONDENT = _word("id|respondent|respid|consumer|assessor|panell?ist|judge|taster|subject|participant|person")
PERSON = _pattern(r"respond|response|panell?ist|assessor|consumer|participant|subject|judge|timestamp|e-?mail")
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
MEASURE = _pattern(
    r"(.*[\W_])?(depth|elev(ation)?|alt(itude)?|temp$|temperature|salinity|ph|slope|aspect|humidity|moisture|rainfall|"
    r"precip\w*|dist(ance)?|area|volume|height|weight|age|income|population|density|conc(entration)?|(acc|sed)?rate|ratio|"
    r"index|"
    r"richness|effort|layer|stratum|numotus|duration|(trap)?(days|nights)|mean|min|max|avg|year|month|day|date|time|"
    r"id|code|number|"
    r"replicate|rep)"
    r"([\W_\d].*)?|.*[(\[](\w?m[23²]?|ha|°c|bp|\w?g/\w+)[)\]]"
)
"""Words that are in the names of measurements, and seldom in those of things that are counted."""
SHARE = _pattern(r"%|(?<![a-z])(perc(ent(age)?)?|pct|prop(ortion)?|share)(?-i:(?![a-z]))")
MARGIN = _pattern(r".*(margin of error|(?<![a-z])moe(?![a-z])).*|(?-i:[A-Z]\d{5}\w?_\d{3}M)")
SEQUENCE = _pattern(r"(time|age|depth|date|tiempo|edad|profondeur|tiefe)([ _.(]+(cal|bp|ka|yr|years|cm|m\b).*)?")
GROUP_CODE = _pattern(r"(cluster|klaster|groupe?|gruppe|grupo|classe?|zone|phase|region|type)([ _.]?(id|no|nr))?")
PLATFORM = _pattern(
    r"ip ?address|adresse ip|responseset|response type|distribution ?channel|user ?language|duration \(in seconds\)|"
    r"collector ?id|(\w+\. )?(last ?page|start ?language)|dernière page|langue de départ|letzte seite|redcap_\w+|"
    r"_(uuid|submission_time|submitted_by|validation_status|status)|__version__|completion time|last modified time|"
    r".*[_ -](first click|last click|page submit|click count)"
)
"""What survey platforms record beside the answers."""
PLATFORM_WORD = _pattern(
    r"status|finished|progress|seed|tête de série|\w+_complete|(start|end|recorded) ?(date|time)|_(id|index|notes|"
    r"tags)|"
    r"(\w+\. )?(date (submitted|started|last action)|(response|respondent) ?id)|id de la réponse|date de (soumission|"
    r"lancement|la dernière action)|submitdate|datestamp|ipaddr|"
    r"referrer url|"
    r"recipient ?(last ?name|first ?name|email)|external ?(data ?)?reference|location ?(latitude|longitude|accuracy)|"
    r"e-?mail( address)?|((first|last) ?)?name|custom data.*|q_(recaptcha|relevantid|url|totalduration)\w*|"
    r".*_(browser|version|operating system|resolution|user agent)|(?-i:.*_DO(_\w+)?|.*_TEXT|DO-[QB].*|RO-BR-.*)|"
    r"\{.*\}(\.\d+| \(column \d+\))?|(interview|group)time\w*.*|(total|group|question) time(:.*)?|durée pour l.*|"
    r"temps total ?:?|"
    r".*\[(other|comment|autre|commentaire|sonstiges|kommentar|otro|outros?)\](\..*)?"
)
"""The same, and the boxes in which people write, where a name could also be that of a question."""
WRITE_IN = _pattern(
    r".* - (text|open)|"
    + r"(.*\W)?(other\W+(\w+\W+)?specify\W*|open-ended response)( \(column \d+\))?|(?-i:.*_\d+_TEXT)"
)
SPECIFY = _pattern(r"if\W*_*other.*|.*[\W_](specify|explain|other|oth|text|t|comments?|autre|otro|outro)\W*")
"""The same, where the answers must bear it out."""
ORDER = _word("position|order|rank|rep|replicate|session|day|block|set|serving")
"""Of the design of a tasting, and not of its products."""

GRAND_TOTAL = _pattern(r"(grand )?totals?:?")
TOTAL = _pattern(
    r"\W*((grand|row|column|col|(un)?weighted)[ _.-]+)?"
    r"(tot(als?)?|sum|sigma|base|both sexes|ambos (los |os )?sexos|"
    r"all( (people|persons|ages|categories|usual residents|households))?|totale|totaal|summe|gesamt|insgesamt|"
    r"ensemble|suma|soma|итого|всего|合计|总计|合計|総計|総数|합계|toplam|ogółem|celkem)"
    r"\W*($|[(:=].*|(?<= - ).*|général|general|geral|respondents|sample|n\W*\d*)"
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
NET = _pattern(r"\W*(net|netto|neto|totale?|summe|suma|soma)\b.*|.*[ (:-](net|totaa?l|insgesamt)\W*")
"""Each may also begin or end an ordinary label, such as Net fishing."""
PART = _pattern(
    r"(.*: )?\W*(of which|thereof|dont|di cui|darunter|dar\.|de l[oa]s cuales|d[oa]s quais|waarvan|varav|w tym|"
    r"в том числе)(\W.*)?"
)
"""A line that counts some of those of the line before it."""
INNER_TOTAL = _pattern(r".+: (total|summe|insgesamt|ensemble|all): .+")
SURE_NET = _pattern(
    r"\W*((?-i:NET)\b.*|net *[:-] .*|(sub|sous)[ -]?tota(l|le|ux)\b.*|zwischensumme\b.*|"
    r"(top|bottom|mid(dle)?|low)[ -]*[0-9]?[ -]*box(es)?\b.*|(t2b|t3b|b2b|b3b)\b.*)|"
    r".*([(\[]net[)\]]|(?-i: NET))\W*"
)
AGGREGATE = _pattern(
    r"\W*(electorate|(registered |eligible )?(voters|electors)|(total )?valid votes|votes cast|inscrits|votants|"
    r"(suffrages )?exprimés|wahlberechtigte|wähler|wählende|gültige\b.*|censo|votantes|votos válidos|eleitores|"
    r"comparecimento|elettori|votanti|voti validi|(european union|euro area|eu[ -]?[12][0-9]|ea-?[12][0-9]|"
    r"oecd)\b.*)\W*(: .*)?"
)
NON_ANSWER = _pattern(
    r"\W*(n/a|null|-9+|999+|not applicable|no answer|refused|prefer not to (say|answer)|none of (these|the above)|"
    r"(don.?t|do not) know|ne sait pas|weiß nicht|keine angabe|no sabe|ns/nc|não sabe)\W*"
)
STATISTIC = _pattern(
    r"(.*: )?\W*((mean|median|average) age|âge (médian|moyen)|mean( score)?|average|median|(std\.?|standard) *(dev|"
    r"err)\w*|sd|se|s\.[de]\.?|error variance|"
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

COVER_RANKS = {"r": 1, "+": 2, "1": 3, "2m": 4, "2a": 5, "2": 5, "2b": 6, "3": 7, "4": 8, "5": 9}
"""Braun-Blanquet's classes of cover, with the ranks that van der Maarel (1979) gives them."""


def either(*patterns: re.Pattern[str]) -> re.Pattern[str]:
    """One pattern for several."""
    return _pattern("|".join(f"(?:{own.pattern})" for own in patterns))


def are_many(pattern: re.Pattern[str], labels: Sequence[str]) -> bool:
    """Whether so many labels match that they are a family, as "Age 0-4" and "Age 5-9" are."""
    return sum(bool(pattern.fullmatch(label)) for label in labels) > len(labels) / 5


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
