import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useBeforeUnload, useBlocker } from 'react-router';
import { Dialog } from './form.js';

/** Asks before the page is left. It must stand outside the form, which its own would otherwise submit. */
export function UnsavedGuard({ when: isUnsaved }: { when: boolean }): ReactNode {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => isUnsaved && currentLocation.pathname !== nextLocation.pathname,
  );
  useBeforeUnload((event) => isUnsaved && event.preventDefault());
  if (blocker.state !== 'blocked') return null;

  const change = { mutate: blocker.proceed, isPending: false, error: null };
  return (
    <Dialog title="Leave without saving?" action="Leave" dangerous change={change} onClose={blocker.reset}>
      <Text>Your changes on this page would be lost.</Text>
    </Dialog>
  );
}
