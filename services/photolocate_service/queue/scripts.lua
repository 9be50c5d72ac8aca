-- Every change to the queue that takes more than one command. Redis runs a script alone and logs
-- it as one transaction, so a crash leaves all of its effects or none.
-- KEYS[1] is the queue's key prefix and ARGV[1] names the operation.

local prefix = KEYS[1]
local jobs, results, dead = prefix .. "jobs", prefix .. "results", prefix .. "dead"
local sizes, causes, totals = prefix .. "sizes", prefix .. "causes", prefix .. "totals"
local max_jobs, max_bytes, ttl_s = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local RESULT_BYTES = 2500 -- What a stored outcome takes, with its keys.
local DEAD_TTL_S = 7 * 24 * 3600

local function total(name)
    return tonumber(redis.call("HGET", totals, name) or 0)
end

local function seconds_ago(seconds)
    return string.format("%d", (redis.call("TIME")[1] - seconds) * 1000)
end

local function to_table(flat)
    local fields = {}
    for n = 1, #flat, 2 do fields[flat[n]] = flat[n + 1] end
    return fields
end

local function enqueue(fields, size)
    local held = total("bytes") + redis.call("XLEN", results) * RESULT_BYTES
    if redis.call("XLEN", jobs) >= max_jobs or (held > 0 and held + size > max_bytes) then
        return nil
    end
    local id = redis.call("XADD", jobs, "*", unpack(fields))
    redis.call("HSET", sizes, id, size)
    redis.call("HINCRBY", totals, "bytes", size)
    return id
end

local function discard_dead(letter)
    local fields = to_table(letter[2])
    redis.call("XDEL", dead, letter[1])
    redis.call("DEL", prefix .. "dead:" .. fields.job)
    redis.call("HINCRBY", totals, "dead_bytes", -tonumber(fields.bytes) - RESULT_BYTES)
end

local function find_dead(job)
    local kept = redis.call("LINDEX", prefix .. "dead:" .. job, 0)
    return kept and redis.call("XRANGE", dead, kept, kept)[1]
end

local function trim()
    redis.call("XTRIM", results, "MINID", seconds_ago(ttl_s))
    while true do
        local newest = total("dead_bytes") > max_bytes / 4 and "+" or seconds_ago(DEAD_TTL_S)
        local oldest = redis.call("XRANGE", dead, "-", newest, "COUNT", 1)[1]
        if not oldest then return end
        discard_dead(oldest)
    end
end

-- The stream lists what failed and why. The entry itself waits in a list, to be retried.
local function bury(id, cause)
    local entry = redis.call("XRANGE", jobs, id, id)[1]
    local flat = entry and entry[2] or {}
    local size = 0
    for _, value in ipairs(flat) do size = size + #value end
    local name = string.sub(to_table(flat).name or "", 1, 4096)
    local letter = redis.call("XADD", dead, "*", "job", id, "name", name, "error", cause, "bytes", size)
    redis.call("RPUSH", prefix .. "dead:" .. id, letter, unpack(flat, 1, math.min(#flat, 64)))
    redis.call("HINCRBY", totals, "dead_bytes", size + RESULT_BYTES)
end

local operations = {}

-- Deleting a consumer drops its pending entries for good, and Redis 7.0 counts a living one as idle
-- while it waits for jobs. So nothing may be delivered between the check and the deletion.
function operations.tidy(idle_ms)
    trim()
    for _, flat in ipairs(redis.call("XINFO", "CONSUMERS", jobs, "workers")) do
        local consumer = to_table(flat)
        if consumer.pending == 0 and consumer.idle > tonumber(idle_ms) then
            redis.call("XGROUP", "DELCONSUMER", jobs, "workers", consumer.name)
        end
    end
end

function operations.submit(key, fingerprint, size, ...)
    local seen = key ~= "" and redis.call("HMGET", prefix .. "key:" .. key, "job", "fingerprint")
    if seen and seen[1] then
        return {seen[2] == fingerprint and "repeated" or "conflict", seen[1]}
    end
    local id = enqueue({...}, tonumber(size))
    if not id then return {"full", ""} end
    if key ~= "" then
        redis.call("HSET", prefix .. "key:" .. key, "job", id, "fingerprint", fingerprint)
        redis.call("HSET", prefix .. "keys", id, key)
    end
    return {"queued", id}
end

-- Takes triples of id, outcome and cause of failure. Only the first XACK of an entry returns 1,
-- which is what makes its outcome the only one.
function operations.finish(...)
    local outcomes, finished = {...}, {}
    for n = 1, #outcomes, 3 do
        local id, cause = outcomes[n], outcomes[n + 2]
        if redis.call("XACK", jobs, "workers", id) == 1 then
            local stored = redis.call("XADD", results, "*", "job", outcomes[n + 1])
            redis.call("SET", prefix .. "job:" .. id, stored, "EX", ttl_s)
            if cause ~= "" then bury(id, cause) end
            local key = redis.call("HGET", prefix .. "keys", id)
            if key then redis.call("EXPIRE", prefix .. "key:" .. key, ttl_s) end
            local size = redis.call("HGET", sizes, id)
            if size then redis.call("HINCRBY", totals, "bytes", 0 - tonumber(size)) end
            for _, hash in ipairs({sizes, causes, prefix .. "keys"}) do redis.call("HDEL", hash, id) end
            redis.call("XDEL", jobs, id)
            table.insert(finished, id)
        end
    end
    trim()
    return finished
end

function operations.state(id)
    local stored = redis.call("GET", prefix .. "job:" .. id)
    local outcome = stored and redis.call("XRANGE", results, stored, stored)[1]
    if outcome then return outcome[2][2] end
    if redis.call("HEXISTS", sizes, id) == 1 or redis.call("XRANGE", jobs, id, id)[1] then
        return "queued"
    end
end

function operations.counts()
    return {redis.call("XLEN", jobs), total("bytes"), redis.call("XLEN", dead)}
end

function operations.retry(job)
    local letter = find_dead(job)
    if not letter then return {"missing", ""} end
    local flat = redis.call("LRANGE", prefix .. "dead:" .. job, 1, -1)
    if #flat == 0 then return {"missing", ""} end
    local id = enqueue(flat, tonumber(to_table(letter[2]).bytes))
    if not id then return {"full", ""} end
    discard_dead(letter)
    return {"queued", id}
end

return operations[ARGV[1]](unpack(ARGV, 5))
