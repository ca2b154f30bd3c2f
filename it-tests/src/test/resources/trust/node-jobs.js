// Jobs that keep parts of Node's runtime busy for a second or two. The argument names one.
const childProcess = require('child_process');
const crypto = require('crypto');
const { once } = require('events');
const { promisify } = require('util');
const vm = require('vm');
const { Worker } = require('worker_threads');
const zlib = require('zlib');

const pause = promisify(setTimeout);
const times = (count, job) => Promise.all(Array.from({ length: count }, (_, n) => job(n)));
const worker = (code, workerData) =>
  new Worker(`const { parentPort, workerData } = require('worker_threads'); ${code}`, { eval: true, workerData });

const jobs = {
  workers: () =>
    times(12, n =>
      once(worker('let s = 0; for (let i = 0; i < 5e7; i++) s ^= i * workerData; parentPort.postMessage(s)', n), 'message')),

  // The main thread sleeps with no time limit until another wakes it.
  async atomics() {
    const cell = new Int32Array(new SharedArrayBuffer(4));
    await once(worker('setTimeout(() => { workerData[0] = 7; Atomics.notify(workerData, 0); }, 2000)', cell), 'online');
    Atomics.wait(cell, 0, 0);
    return cell[0];
  },

  pool: () =>
    times(8, async n => {
      const key = await promisify(crypto.pbkdf2)('text', `salt ${n}`, 300000, 16, 'sha512');
      return (await promisify(zlib.gzip)(Buffer.alloc(1 << 24, key))).length;
    }),

  children: () => times(40, async n => (await promisify(childProcess.exec)(`sleep 1.5; echo ${n}`)).stdout),

  async signals() {
    const caught = [];
    const keepAlive = setInterval(() => {}, 1000);
    for (const signal of ['SIGUSR2', 'SIGHUP', 'SIGINT', 'SIGTERM', 'SIGALRM', 'SIGTRAP']) {
      const arrival = once(process, signal);
      await pause(300);
      process.kill(process.pid, signal);
      caught.push((await arrival)[0]);
    }
    clearInterval(keepAlive);
    return caught;
  },

  garbage() {
    const kept = new Map();
    for (let n = 0; n < 6e6; n++) kept.set(n % 200000, { n, text: `item ${n}` });
    return kept.get(5).text;
  },

  // A second thread ends a loop that makes no system call.
  watchdog() {
    try {
      return vm.runInNewContext('for (;;);', {}, { timeout: 2500 });
    } catch (error) {
      return error.code;
    }
  },

  // Exit has to stop workers that spin and that sleep.
  async exit() {
    const codes = ['for (;;);', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)'];
    await times(2, n => once(worker(codes[n]), 'online'));
    await pause(2000);
    process.exit(0);
  },
};

Promise.resolve(jobs[process.argv[2]]()).then(result => console.log(JSON.stringify(result)));
