/** How many owners the table knows of each colour: more than the objects and the rival use up. */
const OWNERS = 500;

const swaps = Array.from(
  { length: OWNERS },
  (_, n) => `now,red-${n},blue-${n},<none>\nnow,blue-${n},red-${n},<none>\n`,
);
const swapped = (owner) => owner.replace(/red|blue/, (colour) => (colour === 'red' ? 'blue' : 'red'));

export const isSelected = ({ wave }) => wave === 'now';

/**
 * Edits whose result still matches, so that a second application shows. `writes` gives the keys that each sets, and
 * `undefined` for a key that it removes.
 */
export const edits = [
  {
    name: 'an append and a removal by flags',
    args: 'deploy,rs,cm --match wave=now --replace owner=/$/-moved/ --remove pager',
    writes: ({ owner }) => ({ owner: `${owner}-moved`, pager: undefined }),
  },
  {
    name: 'a swap and a removal by a table',
    args: 'rs,cm,deploy --table edit.csv',
    file: ['edit.csv', `match wave,match owner,owner,pager\n${swaps.join('')}`],
    writes: ({ owner }) => ({ owner: swapped(owner), pager: undefined }),
  },
  {
    name: 'a copy and an append by rules',
    args: '--rules edit.json',
    file: [
      'edit.json',
      {
        rules: [
          { types: ['cm', 'deploy', 'rs'], match: 'wave=now', copy: 'owner=former', overwrite: true },
          { types: ['cm', 'deploy', 'rs'], match: 'wave=now', replace: 'owner=/$/-moved/' },
        ],
      },
    ],
    writes: ({ owner }) => ({ former: owner, owner: `${owner}-moved` }),
  },
];
