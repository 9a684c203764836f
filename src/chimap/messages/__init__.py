"""The words of every note and error, by code.

Each is a template for `str.format`. A name between backticks is an argument or a function of the library, which the
command line shows as its own flag or command. A field may be another note. These forms are added to Python's:

| Form | Gives |
|---|---|
| `{label:quote}` | 'a' |
| `{labels:list}`, `{labels:list 3}` | 'a', 'b' and 7 more |
| `{labels:named row}` | rows 'a' and 'b' |
| `{number:count row}` | 1 row; 1,200 rows |
| `{labels:one it is|they are}` | The first words for one, and the second for several |
| `{others:if words}` | The words, unless the field is 0, false or empty |
| `{text:else words}` | The field, or the words if it is empty or withheld |
| `{notes:join ; }` | Several notes, with these characters between them |
| `{name:option}` | An argument whose name is a field |
| `{noun:capital}`, `{number:bytes}` | Row; 4.3 GB |
"""

from chimap.messages import analyses, data, files, general, outputs

WORDS = general.WORDS | files.WORDS | data.WORDS | analyses.WORDS | outputs.WORDS
