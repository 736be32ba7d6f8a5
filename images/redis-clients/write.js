// An application that uses ioredis, and knows only the connection Secret in the folder that it is given.
// It writes by the URI and by Sentinel until standard input ends, and then prints how many members each set must have.

const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const Redis = require("ioredis");

function value(key) {
  return fs.readFileSync(path.join(process.argv[2], key), "utf8");
}

// add repeats a write that fails, since adding a member twice is harmless.
async function add(client, key, member) {
  const deadline = Date.now() + 30000;
  for (;;) {
    try {
      return await client.sadd(key, member);
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await sleep(100);
    }
  }
}

async function main() {
  const tls = { ca: value("ca.crt"), cert: value("tls.crt"), key: value("tls.key") };
  const clients = {
    uri: new Redis(value("uri"), { tls }),
    sentinel: new Redis({
      name: value("sentinel-master"),
      sentinels: [{ host: value("sentinel-host"), port: Number(value("sentinel-port")) }],
      sentinelPassword: value("sentinel-password"),
      sentinelTLS: tls,
      enableTLSForSentinelMode: true,
      username: value("username"),
      password: value("password"),
      tls,
    }),
  };

  let inputEnded = false;
  process.stdin.on("end", () => (inputEnded = true)).resume();

  let count = 0;
  while (!inputEnded) {
    for (const [route, client] of Object.entries(clients)) {
      await add(client, "ioredis-" + route, count);
    }
    count++;
    if (count === 1) {
      console.log("writing");
    }
    await sleep(10);
  }

  console.log(count);
  for (const client of Object.values(clients)) {
    client.disconnect();
  }
}

main();
