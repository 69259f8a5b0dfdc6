-- Packed entries, where the scan for abandoned ones goes on, how many pending ones no longer exist,
-- and how many were pending.
-- KEYS: the stream, and Symfony's set of delayed messages.
-- ARGV: the router's time, group, consumer, most entries, most bytes, where to scan from (empty
-- for no scan), after how many milliseconds an entry is abandoned.
local stream, group, consumer = KEYS[1], ARGV[2], ARGV[3]
promote_symfony()

local scan, lost = '', 0
if ARGV[6] ~= '' then
  local claim = redis.call('XAUTOCLAIM', stream, group, consumer, ARGV[7], ARGV[6], 'JUSTID')
  scan, lost = claim[1], #(claim[3] or {})
end

local function read(from)
  local reply = redis.call(
    'XREADGROUP', 'GROUP', group, consumer, 'COUNT', ARGV[4], 'STREAMS', stream, from)
  return reply and reply[1] and reply[1][2] or {}
end

-- What was read before and never moved comes first.
local entries = {}
local pending = read('0')
for _, entry in ipairs(pending) do
  if entry[2] then
    entries[#entries + 1] = entry
  else
    lost = lost + redis.call('XACK', stream, group, entry[1])
  end
end
if #pending == 0 then
  entries = read('>')
end
local packed = cmsgpack.pack(entries)
if #packed > tonumber(ARGV[5]) then
  packed = cmsgpack.pack(entries_within(entries, ARGV[5]))
end
return {packed, scan, lost, #pending}
