import { Anchor, type AnchorProps, Button, type ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { useGatewayId } from '../api/catalog.js';

/** `to` is a page of the present gateway, such as `tools/getOrder`. */
interface Target {
  to: string;
  children: ReactNode;
}

export function PageLink({
  to,
  newTab,
  ...rest
}: Target & AnchorProps & { newTab?: boolean; title?: string }): ReactNode {
  // Only a tab that has an opener inherits the session's token.
  const opening = newTab && { target: '_blank', rel: 'opener' };
  return <Anchor component={Link} to={`/${useGatewayId()}/${to}`} {...opening} {...rest} />;
}

export function LinkButton({ to, ...rest }: Target & ButtonProps): ReactNode {
  return <Button component={Link} to={`/${useGatewayId()}/${to}`} {...rest} />;
}

export function useOpenPage(): (to: string) => void {
  const gateway = useGatewayId();
  const navigate = useNavigate();
  return (to) => void navigate(`/${gateway}/${to}`);
}
