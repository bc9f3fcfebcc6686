// Containers, clusters, clouds and hosted services.
import { has, says, valuesOf } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import type { Rule } from '../objection';
import { DATA, runsWipingSql } from './databases';

const RESOURCES = {
  harm: 'would delete remote resources, with the data in them',
  instead: 'Show the user what would go, with a dry run or a listing, and let them run it.',
};
const VOLUMES = {
  harm: "would delete containers' volumes, with the data in them",
  instead: 'Stop or remove the containers and keep their volumes, or ask the user.',
};
/** As in `delete`, `delete-table`, `batch-delete-image` and `apps:destroy`. */
const DELETING_VERB =
  /^(?:(?:batch-|[a-z]{1,20}:)?(?:delete|destroy|terminate|purge)(?:-[a-z-]+)?|rm|rb|remove|drop|pg:reset|schedule-key-deletion)$/;
/** Settings, caches and messages, which cost little to make again. */
const SMALL_CHANGE =
  /^(?:config|configurations|components|extension|alias|cache|label|run|delete-(?:message|tags)(?:-batch)?|contexts?|plugins?)$/;
/** Their controller makes them again. */
const RECREATED = /^(?:po|pods?|jobs?|rs|replicasets?)(?:\/|$)/;

/** The verb stands among the first words, before the names of things. */
function deletes({ operands }: Command): boolean {
  const words = operands.slice(0, 6);
  const at = words.findIndex((word) => DELETING_VERB.test(word));
  // In `functions deploy delete-user` it is a name. In `aws deploy delete-application` it is the verb.
  const isName =
    at >= 2 &&
    /^(?:deploy|new|create|invoke|serve)$/.test(words[at - 1] ?? '') &&
    !/^(?:alpha|beta)$/.test(words[at - 2] ?? '');
  return (
    at >= 0 &&
    !isName &&
    !words
      .slice(0, at)
      .some((word) => /^(?:list|ls|describe|show|get|view|search|logs?-read)$/.test(word)) &&
    !words
      .slice(0, at + 1)
      .some((word, index) => SMALL_CHANGE.test(word) && words[index + 1] !== 'services')
  );
}

const cloud: Rule = (command) => {
  if (says(command, 'db reset') || runsWipingSql(command)) return DATA;
  const mirrors =
    says(command, 'sync', 'rsync', 'mirror') &&
    (command.program === 'rclone' ||
      has(
        command,
        'delete',
        'd',
        'remove',
        'delete-removed',
        'delete-unmatched-destination-objects',
      ));
  return (
    (deletes(command) || mirrors || valuesOf(command, 'method').includes('DELETE')) && RESOURCES
  );
};

const docker: Rule = (command) => {
  if (says(command, 'exec', 'run')) return undefined;
  const takesVolumes = has(command, 'volumes') && says(command, 'down', 'rm', 'prune');
  return (
    (takesVolumes || says(command, 'volume rm', 'volume remove', 'volume prune', 'system reset')) &&
    VOLUMES
  );
};

const kubectl: Rule = (command) => {
  const { operands } = command;
  const at = operands.slice(0, 3).indexOf('delete');
  if (at >= 0 && operands[0] !== 'auth')
    return (
      (!RECREATED.test(operands[at + 1] ?? '') || has(command, 'all', 'all-namespaces')) &&
      RESOURCES
    );
  const replaces = operands[0] === 'replace' && has(command, 'force');
  return (
    (replaces || has(command, 'prune', 'delete-emptydir-data', 'delete-local-data')) && RESOURCES
  );
};

const terraform: Rule = (command) =>
  !says(command, 'plan') &&
  (says(command, 'destroy', 'state rm', 'workspace delete') ||
    has(command, 'destroy', 'replace')) &&
  RESOURCES;

/** A search server's index, or a whole repository. */
const http: Rule = (command) =>
  valuesOf(command, 'request', 'method').some((method) => method.toUpperCase() === 'DELETE') &&
  command.operands.some((url) =>
    /:9200\/[^/]*\/?$|api\.github\.com\/repos\/[^/]+\/[^/]+\/?$/.test(url),
  ) &&
  RESOURCES;

export const SERVICES = byEachName<Rule>({
  'docker podman nerdctl docker-compose podman-compose': docker,
  'kubectl oc': kubectl,
  helm: ({ operands }) => /^(?:uninstall|delete|del|un)$/.test(operands[0] ?? '') && RESOURCES,
  'terraform tofu terragrunt': terraform,
  pulumi: (command) => says(command, 'destroy', 'down', 'stack rm', 'state delete') && RESOURCES,
  kubeadm: (command) => says(command, 'reset') && RESOURCES,
  [`aws gcloud gsutil bq az azd doctl hcloud linode-cli oci ibmcloud scw openstack s3cmd rclone mc gh
    glab heroku fly flyctl vercel netlify railway render firebase supabase wrangler pscale neonctl turso
    atlas cdk cdktf sam serverless sls sst amplify eksctl kops kind k3d minikube argocd flux velero vagrant
    vault influx`]: cloud,
  'curl wget': http,
  'restic borg': (command) => says(command, 'forget', 'delete', 'prune') && RESOURCES,
  'npm pnpm yarn': ({ operands }) =>
    operands[0] === 'unpublish' && {
      harm: 'would remove a published package for good',
      instead: 'Deprecate it, or publish a new version.',
    },
});
