// Prints a result as `riffle client` asks. It adds no retry and no check of its own.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');

const FETCHES_AFTER_ERROR = 3;
// Longer than a first backoff, so that a retry which outlives the close is seen.
const LINGER_MS = 4000;

// `fetch` gives a promise of some ids, or of null at the end.
async function printRows(fetch, close) {
  const closeAfter = Number(process.env.RIFFLE_CLOSE_AFTER ?? Infinity);
  let fetchesLeft = process.env.RIFFLE_FETCH_AGAIN ? FETCHES_AFTER_ERROR : 0;
  let printed = 0;
  try {
    while (printed < closeAfter) {
      try {
        const ids = await fetch();
        if (ids === null) break;
        process.stdout.write(ids.map((id) => `${id}\n`).join(''));
        printed += ids.length;
      } catch (error) {
        if (fetchesLeft-- === 0) throw error;
        console.error(`riffle: error: ${error}`);
      }
    }
  } finally {
    await close();
  }
  if (printed >= closeAfter) {
    console.error('riffle: closed');
    await sleep(LINGER_MS);
  }
}

// As in most scripts, a promise that never settles makes it exit 0.
function run(main) {
  main().catch((error) => {
    console.error(String(error));
    process.stdout.write('', () => process.exit(1));
  });
}

module.exports = { printRows, run };
