/** A developer's own settings must never point a test at their data. */
const PRODUCT_VARIABLE = /^(TOOLGATE_|OTEL_|DATABASE_URL$|AMQP_URL$)/;

/** This process's environment, with no setting of the product's but the given ones. */
export function outsideEnvironment(settings: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !PRODUCT_VARIABLE.test(name));
  return { ...Object.fromEntries(inherited), ...settings };
}
