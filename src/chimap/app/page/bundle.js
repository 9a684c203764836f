{% from "map.html" import code %}
{{ code() }}
{% for name in ("server", "forms", "sheet", "app") %}
{% include name ~ ".js" %}

{% endfor %}
