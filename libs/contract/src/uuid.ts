/** In either case, as PostgreSQL reads one. */
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isCallId(text: string): boolean {
  return UUID.test(text);
}
