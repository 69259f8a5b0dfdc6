@param java.util.List<String> items
<ul>
@for(String item : items)
<li>@template.sentence(item)</li>
@endfor
</ul>
