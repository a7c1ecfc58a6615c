import { describe, expect, it } from 'vitest';
import type { Snapshot } from '../snapshot.js';
import { contextOf, snapshotOf, toolRecord } from '../testing/catalogs.js';

const tool = (name: string, description: string, rules = {}) => toolRecord(name, { rules }, description);
const TOOLS = [
  tool('getOrderById', 'Get an order'),
  tool('listOrderShipments', 'List the shipments of an order'),
  tool('deleteAddress', 'Delete an address'),
  tool('createRefund', 'Create a refund'),
  tool('LinkAccount', 'Connect to GitHub'),
  tool('op1', '查询会员积分'),
  tool('op2', '修改收货地址'),
  tool('op3', '取消订单'),
];
const search = async (snapshot: Snapshot, query: string, groups = ['*']) =>
  (await snapshot.catalog.search(query, contextOf(groups), 5)).map(({ name }) => name);

describe('searching tools', () => {
  const snapshot = snapshotOf({ tools: TOOLS });

  it.each([
    ['look up an order', 'getOrderById'],
    ['removing addresses', 'deleteAddress'],
    ['shipmets', 'listOrderShipments'],
    ['我有多少积分', 'op1'],
    ['改一下收货地址', 'op2'],
    ['申请退款', 'createRefund'],
    ['cancel my order', 'op3'],
    ['op2', 'op2'],
    ['github', 'LinkAccount'],
    ['link account', 'LinkAccount'],
  ])('puts the right tool first for "%s"', async (query, name) => {
    expect((await search(snapshot, query))[0]).toBe(name);
  });

  it.each([
    ['is the door locked', ['Lock a door', 'Get the lock of a door']],
    ['stop muting a channel', ['Mute a channel', 'Unmute a channel']],
    ['delete shipmets', ['Delete a note', 'Delete a shipment']],
    ['dog food', ['Food in the shape of a dog', 'Dog food in a shape']],
  ])('puts the second tool first for "%s", though both share its words', async (query, descriptions) => {
    const tools = descriptions.map((text, index) =>
      tool(`op${index}`, text, { readOnly: text.startsWith('Get') }),
    );
    expect((await search(snapshotOf({ tools }), query))[0]).toBe('op1');
  });

  it.each(['', '   ', 'the of', 'zebra', '\0\ud800', '__proto__ constructor'])(
    'finds nothing for %j',
    async (query) => {
      expect(await search(snapshot, query)).toEqual([]);
    },
  );

  it("finds only the caller's own tools, however many others match better", async () => {
    const others = Array.from({ length: 200 }, (_, index) => tool(`order${index}`, 'Order'));
    const groups = [{ name: 'basic', tools: ['listOrder*'], inherits: [] }];
    const crowded = snapshotOf({ tools: [...TOOLS, ...others], groups });
    expect(await search(crowded, 'order', ['basic'])).toEqual(['listOrderShipments']);
    expect(await search(crowded, 'order7', ['basic'])).toEqual([]);
  });

  it('matches on arguments, but not on injected ones', async () => {
    const record = tool('listLoans', 'List loans');
    record.definition.inputSchema.properties = { tenantCode: { description: 'The landlord' }, genre: {} };
    expect(await search(snapshotOf({ tools: [record] }), 'landlord')).toEqual(['listLoans']);

    const injected = snapshotOf({ tools: [{ ...record, rules: { inject: { tenantCode: 'gateway' } } }] });
    expect(await search(injected, 'tenant landlord')).toEqual([]);
    expect(await search(injected, 'genre')).toEqual(['listLoans']);
  });

  it('finds a phrase only in a tool that has all of its terms', async () => {
    const tools = [tool('op0', '购物清单'), tool('op1', '清空购物车')];
    expect(await search(snapshotOf({ tools }), 'cart')).toEqual(['op1']);
  });

  it('follows changes, and answers each revision from its own tools', async () => {
    const before = snapshotOf({ tools: TOOLS });
    const changed = tool('createRefund', 'Create a refund', { description: 'Reimburse a buyer' });
    const broken = tool('reimburseAll', 'Reimburse', { when: 'not CEL(' });
    const after = snapshotOf({ tools: [TOOLS[0]!, changed, broken] }, before);
    const queries = [before, after, before, after].map((revision) => search(revision, 'reimburse shipments'));
    expect(await Promise.all(queries)).toEqual([
      ['listOrderShipments'],
      ['createRefund'],
      ['listOrderShipments'],
      ['createRefund'],
    ]);
  });
});
