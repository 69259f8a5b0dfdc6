-- The front of the first lane that has anything, and that lane's number.
-- KEYS: the lanes, or Laravel's four.
-- ARGV: the router's time, lanes, push left, most elements, most bytes.
if #KEYS > tonumber(ARGV[2]) then
  promote_laravel()
end
for _, lane in ipairs(lanes_by_urgency(tonumber(ARGV[2]))) do
  local elements = front(KEYS[lane], ARGV[3] == '1', tonumber(ARGV[4]))
  if #elements > 0 then
    return {lane - 1, withhold(within(elements, ARGV[5], length), 0)}
  end
end
return {0, {}}
