@param String title
@param java.util.Map<String, String> fields
@if(!fields.isEmpty())
<h2>${title}</h2>
<dl class="dl-facts">
@for(java.util.Map.Entry<String, String> field : fields.entrySet())
<dt>${field.getKey()}</dt><dd>${field.getValue()}</dd>
@endfor
</dl>
@endif
