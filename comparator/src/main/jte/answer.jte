@param String kind
@param String question
@param java.util.List<String> sentences
@if(!sentences.isEmpty())
<div class="${kind}" data-key="${kind}">
<dt>${question}</dt>
@for(String sentence : sentences)
<dd>@template.sentence(sentence)</dd>
@endfor
</div>
@endif
