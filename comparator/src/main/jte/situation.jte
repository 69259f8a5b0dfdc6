@import dev.turnout.comparator.situation.Situation
@param String route
@param Situation situation
<div class="situation ${situation.severity().label()}">
<h2><span class="subject">${route}</span> <span class="severity">${situation.severity().words()}</span> <span class="headline">${situation.headline()}</span></h2>
<dl>
@template.answer(kind = "problems", question = "What is wrong", sentences = situation.problems())
@template.answer(kind = "actions", question = "What to do", sentences = situation.actions())
@template.answer(kind = "traffic", question = "Traffic", sentences = java.util.List.of(situation.traffic()))
@template.answer(kind = "differences", question = "What differs", sentences = situation.differences())
@template.answer(kind = "next", question = "What happens next", sentences = java.util.List.of(situation.next()))
</dl>
</div>
