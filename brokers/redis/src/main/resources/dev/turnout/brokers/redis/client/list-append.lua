-- Further ARGV: the bodies.
local results = {}
for i = 1, #targets do
  local bodies = outgoing[targets:byte(i)]
  results[i] = bodies and DONE or WRONG_TYPE
  if bodies then
    bodies[#bodies + 1] = ARGV[3 + i]
  end
end
for target, bodies in pairs(outgoing) do
  push(target, bodies)
end
return results
