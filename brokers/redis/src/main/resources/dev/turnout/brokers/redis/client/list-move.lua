-- List 0 is the source, and a message bound for it is only removed.
-- Further ARGV: the size of the batch, the bodies, and the last one's digest if it was withheld.
-- An element has no id, so it is known by its bytes: identical ones are interchangeable.
local revised = take_revised()
local source, count = KEYS[1], #targets
local batch, digest = tonumber(ARGV[4]), ARGV[5 + count]
if digest then
  -- If the withheld body is not found, {} matches no element and the message counts as gone.
  ARGV[4 + count] = withheld(front(source, push_left, 2 * batch), digest) or {}
end

local results, wanted = {}, 0
-- The first message with a body, and after each message the next with the same body.
local first, following = {}, {}
for i = count, 1, -1 do
  if outgoing[targets:byte(i)] then
    local body = ARGV[4 + i]
    results[i], following[i], first[body] = GONE, first[body], i
    wanted = wanted + 1
  else
    results[i] = WRONG_TYPE
  end
end

-- Found elements: an unbroken run at the very front, and those behind something that stays.
local leading, scattered = 0, {}
local function find(elements, from)
  for place = from, #elements do
    local body = elements[place]
    local i = first[body]
    if i then
      first[body], results[i] = following[i], DONE
      if leading == place - 1 then
        leading = place
      else
        scattered[#scattered + 1] = body
      end
    end
  end
end

local elements = front(source, push_left, batch)
find(elements, 1)
if leading + #scattered < wanted and #elements == batch then
  -- Workers put unfinished jobs back at the front, which pushes the batch further in.
  find(front(source, push_left, 2 * batch), batch + 1)
end

redis.call('LTRIM', source, 0, -1)
for i = 1, count do
  if results[i] == DONE then
    local bodies = outgoing[targets:byte(i)]
    bodies[#bodies + 1] = revised[i] or ARGV[4 + i]
  end
end
for target, bodies in pairs(outgoing) do
  if target > 0 then
    push(target, bodies)
  end
end

if push_left then
  redis.call('LTRIM', source, 0, -leading - 1)
else
  redis.call('LTRIM', source, leading, -1)
end
for _, body in ipairs(scattered) do
  redis.call('LREM', source, push_left and -1 or 1, body)
end
if notifies and outgoing[0] then
  redis.call('LTRIM', KEYS[2], leading + #scattered, -1)
end
return results
