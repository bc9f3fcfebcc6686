// Disks, and what else of a machine has no copy.
import { isComputed } from '../../shell/computed';
import { has, says } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import { LEAVE_TO_USER, type Rule } from '../objection';

const DISK = { harm: 'would erase a disk or a volume', instead: LEAVE_TO_USER };
const ACCOUNT = { harm: "would delete a user's files, keys or schedule", instead: LEAVE_TO_USER };

/** An image file is no disk. */
function namesDevice({ operands }: Command): boolean {
  return operands.some((word) => word.startsWith('/dev/') || isComputed(word));
}

const format: Rule = (command) => namesDevice(command) && DISK;

const RULES = byEachName<Rule>({
  'mke2fs mkswap mkdosfs mkntfs blkdiscard': format,
  wipefs: (command) =>
    has(command, 'a', 'all', 'o', 'offset') && !has(command, 'n', 'no-act') && DISK,
  'fdisk sfdisk gdisk sgdisk cfdisk': (command) =>
    !has(command, 'l', 'list', 'p', 'print', 'dump') && format(command),
  parted: (command) => says(command, 'mklabel', 'mktable', 'mkpart', 'rm', 'resizepart') && DISK,
  diskutil: ({ operands }) =>
    operands
      .slice(0, 2)
      .some((verb) => /^(?:erase|zero|random|secure|partition|reformat|delete)/i.test(verb)) &&
    DISK,
  'lvremove vgremove pvremove lvreduce pvcreate': () => DISK,
  'zfs zpool': (command) => says(command, 'destroy', 'rollback') && !has(command, 'n') && DISK,
  btrfs: (command) => says(command, 'subvolume delete') && DISK,
  cryptsetup: (command) => says(command, 'luksFormat', 'luksErase', 'erase') && DISK,
  nvme: (command) => says(command, 'format', 'sanitize') && DISK,
  'mdadm hdparm badblocks': (command) =>
    has(command, 'zero-superblock', 'create', 'security-erase', 'w') && DISK,
  crontab: (command) => has(command, 'remove') && ACCOUNT,
  'userdel deluser': (command) => has(command, 'r', 'remove', 'remove-home') && ACCOUNT,
  gpg: ({ args }) => args.some((word) => word.startsWith('--delete-secret')) && ACCOUNT,
});

export function diskRule(program: string): Rule | undefined {
  return /^(?:mkfs|newfs)/.test(program) ? format : RULES.get(program);
}
