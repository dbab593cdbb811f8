-- Posts one review over and over with new UIDs, and checks every answer.
-- Arguments: body file, serial placeholder, name placeholder, first serial, most answers (0: no limit), and then the
-- texts that an answer must contain.

local NAMES = 32
local threads = {}
local pieces, wanted = {}, {}
local serial, most

-- Globals, since done() runs in another interpreter and can read nothing else.
answered, wrong, first_wrong = 0, 0, ""

local function split(text, separator)
  local parts = {}
  for part in (text .. separator):gmatch("(.-)" .. separator) do
    parts[#parts + 1] = part
  end
  return parts
end

function setup(thread)
  threads[#threads + 1] = thread
end

function init(args)
  local file = assert(io.open(args[1], "rb"))
  local body = file:read("*a")
  file:close()
  local text = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  for name = 0, NAMES - 1 do
    pieces[name] = split((text:gsub(args[3], string.format("%06d", name))), args[2])
  end
  serial, most = tonumber(args[4]), tonumber(args[5])
  wanted = { unpack(args, 6) }
end

function request()
  serial = serial + 1
  return table.concat(pieces[serial % NAMES], string.format("%012.0f", serial))
end

function response(status, _, body)
  answered = answered + 1
  local right = status == 200
  for _, text in ipairs(wanted) do
    right = right and body ~= nil and body:find(text, 1, true) ~= nil
  end
  if not right then
    wrong = wrong + 1
    first_wrong = wrong == 1 and status .. " " .. tostring(body) or first_wrong
  end
  if answered == most then
    -- wrk sleeps out its duration even when its threads have stopped, so the caller interrupts it on this line.
    print("enough")
    io.stdout:flush()
    wrk.thread:stop()
  end
end

function done(summary)
  local errors, thread = summary.errors, threads[1]
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format("result %d %d %s", thread:get("answered"), thread:get("wrong") + lost, thread:get("first_wrong")))
end
