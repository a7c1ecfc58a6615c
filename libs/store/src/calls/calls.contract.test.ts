import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { fail, succeed, type ToolCall } from '#contract';
import type { Runtime } from '#runtime';
import { newCall } from '../../../contract/src/testing/calls.js';
import { Announcements, AuditLog, CallStates, ConcurrencyLeases, type Database, factsOf } from '../index.js';
import { ClientSessions, IdempotencyKeys, Ledger, Outbox, Payloads, Workers } from '../index.js';
import { boot, emptyStore, STORES } from '../testing/stores.js';

const DONE = succeed('done');
const NOT_STARTED = fail('NOT_STARTED', 'Given up.');
const UNANSWERED = fail('TIMEOUT', 'No answer.');
const OPERATOR = { by: 'operator' };

describe.each(STORES)('calls on %s', (kind) => {
  let runtime: Runtime;
  let database: Database;
  let payloads: Payloads;
  let states: CallStates;
  let outbox: Outbox;
  let workers: Workers;

  beforeAll(async () => {
    ({ runtime, database } = await boot({ ...(await emptyStore(kind)), TOOLGATE_LOG_LEVEL: 'silent' }));
    payloads = await runtime.share(Payloads);
    states = await runtime.share(CallStates);
    outbox = await runtime.share(Outbox);
    workers = await runtime.share(Workers);
  });
  beforeEach(async () => {
    await database.query('delete from calls; delete from workers');
  });
  afterAll(() => runtime.stop());

  /** Another process's ledger. Unless it is enlisted, its process counts as dead. */
  const newLedger = (id = randomUUID()) => new Ledger(database, payloads, id, runtime.log);
  const stateOf = async ({ gateway, id }: ToolCall) => (await states.find(gateway, id))!;
  const failureOf = async (call: ToolCall) => (await stateOf(call)).outcome?.failure;
  const due = async () => (await outbox.takeDue()).map(({ call }) => call.id);

  async function enlist(secondsAgo = -600) {
    const id = randomUUID();
    const insert =
      "insert into workers (id, pool, concurrency, beat_at) values ($1, 'http', 1, now() - make_interval(secs => $2))";
    await database.query(insert, [id, secondsAgo]);
    return id;
  }

  async function start(call: ToolCall, ledger = newLedger()) {
    const claim = ledger.newClaim(factsOf(call));
    const race = await ledger.start(claim);
    const end = (outcome = DONE) => ledger.end(claim, { failure: outcome.failure }, { outcome });
    return { race, end, again: () => ledger.start(claim), requeue: () => ledger.requeue(claim) };
  }

  async function store(
    fields: Partial<ToolCall> = {},
    status: 'queued' | 'awaiting' = 'queued',
    waitMs = 600_000,
  ) {
    const call = newCall({ stored: {}, ...fields });
    expect(await outbox.add(call, { queue: 'orders', status, waitMs }, () => true)).toBe('stored');
    return call;
  }

  it('counts the running calls of a tool that asks in its backlog, and those of no other', async () => {
    await start(await store());
    const add = (stored: ToolCall['stored']) =>
      outbox.add(
        newCall({ stored }),
        { queue: 'orders', status: 'queued', waitMs: 1000 },
        ({ all }) => all < 1,
      );

    expect([await add({ client: { abilities: [], tasks: false } }), await add({})]).toEqual([
      'full',
      'stored',
    ]);
  });

  it('counts a large call of a tool that asks as several', async () => {
    await start(await store({ arguments: { text: 'a'.repeat(2 ** 20) } }));
    const hasRoom = vi.fn(() => false);

    const call = newCall({ stored: { client: { abilities: [], tasks: false } } });
    await outbox.add(call, { queue: 'orders', status: 'queued', waitMs: 1000 }, hasRoom);

    expect(hasRoom).toHaveBeenCalledWith({ all: 9, own: 9 });
  });

  it("keeps the newest of a caller's sessions, and takes none from another", async () => {
    const sessions = await runtime.share(ClientSessions);
    for (const caller of ['busy', 'quiet']) await sessions.amend(caller, 'first', { logLevel: 'info' });
    await database.query(`insert into client_sessions (hash, caller, wishes, expires_at)
      select place, 'busy', '{}', now() + interval '31 days' from generate_series(1, 9999) place`);

    await sessions.amend('busy', 'last', { logLevel: 'error' });

    expect(await sessions.find('busy', 'first')).toEqual({});
    expect(await sessions.find('busy', 'last')).toEqual({ logLevel: 'error' });
    expect(await sessions.find('quiet', 'first')).toEqual({ logLevel: 'info' });
  });

  describe('the ledger', () => {
    it('gives each row to exactly one of the workers and edges that race for it', async () => {
      const calls = Array.from({ length: 200 }, () => newCall());
      const [first, second, edge] = [newLedger(), newLedger(), newLedger()];

      const races = await Promise.all(
        calls.map((call) =>
          Promise.all([
            ...[first, first, second].map(async (ledger) => (await start(call, ledger)).race),
            edge.abandon(factsOf(call), NOT_STARTED),
          ]),
        ),
      );

      expect(races.map((race) => race.toSorted())).toEqual(calls.map(() => ['lost', 'lost', 'lost', 'won']));
    });

    it("keeps the holder's outcome, encrypted, and never starts the call again", async () => {
      const call = newCall();
      const held = await start(call);
      expect(await held.again()).toBe('won');
      await held.end(succeed('a private result'));

      expect([await held.again(), (await start(call)).race]).toEqual(['lost', 'lost']);
      expect(await stateOf(call)).toMatchObject({
        status: 'succeeded',
        outcome: succeed('a private result'),
      });
      const [row] = await database.query<{ sealed: Buffer }>(
        'select sealed from call_payloads where call_id = $1',
        [call.id],
      );
      expect(row!.sealed.includes('private')).toBe(false);
    });

    it("makes only a dead worker's writes unknown, and lets a late outcome replace that", async () => {
      const [orphan, tended] = [newCall(), newCall()];
      const held = await start(orphan, newLedger(await enlist(10)));
      await start(tended, newLedger(await enlist()));

      await workers.buryDead();

      expect([(await stateOf(orphan)).status, (await stateOf(tended)).status]).toEqual([
        'unknown',
        'running',
      ]);
      expect([await held.again(), (await start(orphan)).race]).toEqual(['lost', 'lost']);
      await held.end();
      expect((await stateOf(orphan)).outcome).toEqual(DONE);
    });

    it("lets no late doubt undo an operator's settlement", async () => {
      const call = await store();
      const held = await start(call);
      await workers.buryDead();
      await outbox.conclude(call.gateway, call.id, 'unknown', OPERATOR, DONE);

      expect([await held.end(UNANSWERED), await held.requeue()]).toEqual(['lost', 'lost']);
      expect((await stateOf(call)).outcome).toEqual(DONE);
    });

    it('is not held up by a row that the database refuses, and nor is the audit', async () => {
      const ledger = newLedger();
      const calls = [newCall(), newCall({ id: 'no uuid' }), newCall({ tool: 'a\0b' }), newCall()];

      const claims = await Promise.all(calls.map((call) => start(call, ledger)));
      await Promise.all(claims.map(({ end }) => end()));

      expect(claims.map(({ race }) => race)).toEqual(['won', 'unavailable', 'unavailable', 'won']);
      expect(ledger.available).toBe(true);

      const audit = new AuditLog(database, runtime.log);
      const read = newCall({ write: false });
      for (const call of [newCall({ id: 'no uuid' }), read])
        audit.record(factsOf(call), { failure: undefined });
      await audit.close();
      expect((await stateOf(read)).status).toBe('succeeded');
    });

    it("keeps a worker's row, and the rest of the batch, when the audit has the same call", async () => {
      const [write, read] = [newCall(), newCall({ write: false })];
      await (await start(write)).end();

      const audit = new AuditLog(database, runtime.log);
      audit.record(factsOf(write), { failure: UNANSWERED.failure });
      audit.record(factsOf(read), { failure: undefined });
      await audit.close();

      expect([(await stateOf(write)).status, (await stateOf(read)).status]).toEqual([
        'succeeded',
        'succeeded',
      ]);
    });

    it('finds a call by its id in either case', async () => {
      const call = newCall({ id: 'abcdefab-0000-7000-8000-00000000000f' });
      await (await start(call)).end();

      expect(await states.find(call.gateway, call.id.toUpperCase())).toMatchObject({ outcome: DONE });
    });

    it('still says how calls ended when the payload of one is damaged', async () => {
      const [damaged, sound] = [newCall(), newCall()];
      for (const call of [damaged, sound]) await (await start(call)).end();
      await database.query("update call_payloads set sealed = 'junk' where call_id = $1", [damaged.id]);

      const found = await states.read([damaged, sound]);

      expect(found.get(damaged.id)!.outcome!.failure).toEqual({ code: 'RESULT_NOT_FOUND', ran: 'yes' });
      expect(found.get(sound.id)!.outcome).toEqual(DONE);
    });
  });

  describe('the outbox', () => {
    it('holds its bound under a burst', async () => {
      const place = { queue: 'orders', status: 'queued', waitMs: 600_000 } as const;
      const burst = Array.from({ length: 20 }, () => outbox.add(newCall(), place, ({ all }) => all < 5));

      expect((await Promise.all(burst)).filter((result) => result === 'stored')).toHaveLength(5);
    });

    it('hands a call to one sweeper at a time, and again once its copy has lapsed', async () => {
      const call = await store();

      expect((await Promise.all([due(), due(), due()])).flat()).toEqual([call.id]);
      await database.query("update calls set published_at = now() - interval '1 minute'");
      expect(await outbox.takeDue()).toMatchObject([
        { queue: 'orders', call: { arguments: call.arguments } },
      ]);
    });

    it('publishes a few calls of a queue at a time, with callers taking turns', async () => {
      const busy = await Promise.all(Array.from({ length: 30 }, () => store()));
      await start(busy[0]!);
      const quiet = await store({
        context: { caller: { id: 'bob', groups: [], attributes: {} }, owner: 'owner-bob' },
      });

      const first = await due();

      expect([first[0], first.length]).toEqual([quiet.id, 16]);
    });

    it('ends a call whose envelope is damaged, and publishes the others', async () => {
      const [damaged, sound] = [await store(), await store()];
      await database.query("update call_payloads set sealed = 'junk' where call_id = $1", [damaged.id]);

      expect(await due()).toEqual([sound.id]);
      await outbox.giveUp();
      expect(await failureOf(damaged)).toEqual({ code: 'NOT_STARTED', ran: 'no' });
    });

    it('lets no worker start a call before it is approved, and takes one approval', async () => {
      const call = await store({}, 'awaiting');
      expect([(await start(call)).race, await due()]).toEqual(['lost', []]);

      const approvals = await Promise.all(
        [1, 2].map(() => outbox.approve(call.gateway, call.id, OPERATOR, 60_000)),
      );

      expect(approvals.filter(Boolean)).toHaveLength(1);
      expect([await due(), (await start(call)).race]).toEqual([[call.id], 'won']);
    });

    it("queues a dead worker's read again, but not for ever, and never its write", async () => {
      const [read, write] = [await store({ write: false }), await store()];
      await start(write);

      const statuses: string[] = [];
      for (let lost = 0; lost < 3; lost++) {
        await start(read);
        await workers.buryDead();
        statuses.push((await stateOf(read)).status);
      }

      expect([statuses, (await stateOf(write)).status]).toEqual([['queued', 'queued', 'failed'], 'unknown']);
    });

    it('loses no write whose worker was taken for dead and had never sent it', async () => {
      const call = await store();
      const held = await start(call);
      await workers.buryDead();

      await held.requeue();

      expect(await due()).toEqual([call.id]);
    });

    it('gives up what is out of time, and says that a read which was once started may have run', async () => {
      const calls = [
        await store({}, 'awaiting', -1),
        await store({}, 'queued', -1),
        await store({ write: false }, 'queued', -1),
      ];
      await (await start(calls[2]!)).requeue();

      await outbox.giveUp();

      expect(await Promise.all(calls.map(failureOf))).toEqual([
        { code: 'APPROVAL_EXPIRED', ran: 'no' },
        { code: 'NOT_STARTED', ran: 'no' },
        { code: 'TIMEOUT', ran: 'maybe' },
      ]);
    });

    it('cancels for the owner alone, and remembers it until a running call has ended', async () => {
      const [queued, running, kept] = [await store(), await store({ write: false }), await store()];
      await start(running);
      for (const { gateway, id } of [queued, running]) await outbox.cancel(gateway, id, 'owner-ann');
      await outbox.cancel(kept.gateway, kept.id, 'owner-bob');

      expect((await start(queued)).race).toBe('lost');
      expect([await outbox.giveUp(), await outbox.giveUp()]).toEqual([[running.id], [running.id]]);
      await workers.buryDead();
      await outbox.giveUp();

      expect(await Promise.all([queued, running, kept].map(failureOf))).toEqual([
        { code: 'CANCELLED', ran: 'no' },
        { code: 'CANCELLED', ran: 'maybe' },
        undefined,
      ]);
    });
  });

  it('an idempotency key goes to one call, and only that call can free it', async () => {
    const keys = await runtime.share(IdempotencyKeys);
    const reserve = () => keys.reserve('hash', 'fingerprint', factsOf(newCall()));
    const holders = (await Promise.all([reserve(), reserve(), reserve()])).flatMap(
      (found) => found?.callId ?? [],
    );
    const callId = holders[0]!;
    expect(new Set(holders).size).toBe(1);

    await keys.free('hash', randomUUID());
    await database.query("update idempotency_keys set attended_at = now() - interval '1 minute'");
    expect(await reserve()).toEqual({ callId, fingerprint: 'fingerprint', unattended: true });
    await keys.attend(['hash']);
    expect(await reserve()).toMatchObject({ callId, unattended: false });
    await keys.free('hash', callId);
    expect((await reserve())!.callId).not.toBe(callId);
  });

  it('gives each of many keys that are reserved at once, in any order, to one call', async () => {
    const [keys, others] = [new IdempotencyKeys(database), new IdempotencyKeys(database)];
    const hashes = Array.from({ length: 200 }, () => randomUUID());
    const reserve = (edge: IdempotencyKeys, list: string[]) =>
      Promise.all(
        list.map(async (hash) => {
          const call = newCall();
          return (await edge.reserve(hash, hash, factsOf(call)))?.callId === call.id ? [hash] : [];
        }),
      );
    const earlier = await reserve(keys, hashes.slice(0, 50));
    const later = await Promise.all([reserve(keys, hashes), reserve(others, hashes.toReversed())]);

    expect([earlier, later].flat(3).sort()).toEqual(hashes.toSorted());
  });

  it('leases never exceed the cap, count what still runs, and come back from the dead', async () => {
    const leases = await runtime.share(ConcurrencyLeases);
    const lease = async (worker: string, entitled: number, holding = 0) =>
      (await leases.exchange(worker, [{ queue: 'orders', cap: 5, holding, wanted: 5 }], () => entitled)).get(
        'orders',
      )!;
    const [dying, other] = [await enlist(10), await enlist()];

    const [first, second] = await Promise.all([lease(dying, 4), lease(other, 4)]);
    expect(first + second).toBe(5);
    await lease(other, 0);
    expect([await lease(dying, 1, 4), await lease(other, 5)]).toEqual([1, 1]);

    await workers.buryDead();
    expect(await lease(other, 5)).toBe(5);
    await expect(lease(dying, 1)).rejects.toThrow('foreign key');
  });

  it('an announcement goes to one process at a time, until it is done', async () => {
    const announcements = await runtime.share(Announcements);
    const [call] = [await store({}, 'awaiting'), await store()];

    expect(await announcements.takeDue(0)).toHaveLength(1);
    const taken = (await Promise.all([1, 2].map(() => announcements.takeDue(600_000)))).flat();
    expect(taken).toMatchObject([{ callId: call.id, status: 'awaiting' }]);
    await announcements.done(taken[0]!);

    expect(await announcements.takeDue(0)).toEqual([]);
  });
});
