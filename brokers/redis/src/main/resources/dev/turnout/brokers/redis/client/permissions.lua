-- The commands that the user may not run on KEYS. Before 7.0 Redis checks only the keys themselves.
-- ARGV: each key's type.
local NEEDED = {
  list = {'LLEN #', 'LRANGE # 0 0', 'LPUSH # x', 'RPUSH # x', 'LTRIM # 0 0', 'LREM # 1 x'},
  zset = {'ZCARD #', 'ZCOUNT # 0 0', 'ZRANGE # 0 0', 'ZRANGEBYSCORE # 0 0', 'ZSCORE # x',
    'ZMSCORE # x', 'ZADD # 0 x', 'ZREM # x', 'ZREMRANGEBYRANK # 0 0'},
  string = {'MGET #', 'SET # x'},
  hash = {'HGET # x', 'HDEL # x'},
  stream = {'XLEN #', 'XRANGE # - +', 'XINFO GROUPS #', 'XPENDING # g', 'XADD # * x x', 'XDEL # 0',
    'XREADGROUP GROUP g c STREAMS # 0', 'XAUTOCLAIM # g c 0 0', 'XACK # g 0',
    'XTRIM # MINID 0'},
}
local denied, listed = {}, {}
local function try(command, key)
  local words = {}
  for word in command:gmatch('%S+') do
    words[#words + 1] = word == '#' and key or word
  end
  if not listed[words[1]] and not redis.acl_check_cmd(unpack(words)) then
    listed[words[1]], denied[#denied + 1] = true, words[1]
  end
end

if rawget(redis, 'acl_check_cmd') then
  try('TIME')
  for i, key in ipairs(KEYS) do
    try('TYPE #', key)
    for _, command in ipairs(NEEDED[ARGV[i]]) do
      try(command, key)
    end
  end
end
return denied
