"""Signatures of the JDK's most used methods, and the names and types that people mix up."""

import re
from typing import NamedTuple

from bugsieve.java.features import PIECE


class Signature(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    result: str
    """E is a collection's element or a map's value, and K a map's key."""


_COLLECTION = "size()int isEmpty()boolean contains,add,remove(E)boolean clear()void " + (
    "addAll,removeAll,retainAll,containsAll(Collection)boolean"
)
_TEXT = "length()int charAt(int)char substring(int)String substring(int,int)String toString()String " + (
    "indexOf,lastIndexOf(String)int"
)
_BOX = "max,min,sum(E,E)E compare(E,E)int toString(E)String"
_TABLE = {
    "String": f"{_TEXT} isEmpty,isBlank()boolean trim,toLowerCase,toUpperCase()String compareTo(String)int "
    "equals,equalsIgnoreCase,contains,startsWith,endsWith,matches(String)boolean toCharArray()char[] "
    "replace,replaceAll,replaceFirst(String,String)String split(String)String[] getBytes()byte[] "
    "indexOf,lastIndexOf(String,int)int valueOf()String format()String join()String",
    "StringBuilder StringBuffer": f"{_TEXT} reverse()StringBuilder append(Object)StringBuilder "
    "setLength(int)void",
    "CharSequence": "length()int charAt(int)char toString()String",
    "List ArrayList Vector": f"{_COLLECTION} get(int)E set,add(int,E)E indexOf,lastIndexOf(E)int",
    "Set HashSet TreeSet LinkedHashSet Collection": _COLLECTION,
    "Queue PriorityQueue BlockingQueue": f"{_COLLECTION} peek,poll,remove()E offer(E)boolean",
    "Deque ArrayDeque LinkedList": f"{_COLLECTION} push,addFirst,addLast(E)void get(int)E "
    "peek,poll,pop,getFirst,getLast,removeFirst,removeLast()E",
    "Stack": f"{_COLLECTION} peek,pop()E push(E)E get(int)E",
    "Map HashMap TreeMap LinkedHashMap ConcurrentMap ConcurrentHashMap": "size()int isEmpty()boolean "
    "get,remove(K)E containsKey,containsValue(K)boolean put,putIfAbsent,getOrDefault(K,E)E clear()void "
    "keySet,values()Collection",
    "Entry": "getKey()K getValue()E",
    "Iterator": "hasNext()boolean next()E remove()void",
    "Optional": "isPresent,isEmpty()boolean get()E orElse(E)E of,ofNullable(E)Optional",
    "Math": "abs(E)E max,min(E,E)E floor,ceil,round,sqrt,log,exp,sin,cos(double)double pow(E,E)double",
    "Character": "isDigit,isLetter,isLetterOrDigit,isUpperCase,isLowerCase,isWhitespace(char)boolean "
    "toLowerCase,toUpperCase(char)char",
    "Integer": f"{_BOX} parseInt,valueOf(String)int toBinaryString,toHexString(int)String",
    "Long": f"{_BOX} parseLong,valueOf(String)long",
    "Double": f"{_BOX} parseDouble,valueOf(String)double isNaN,isInfinite(double)boolean",
    "Boolean": "parseBoolean,valueOf(String)boolean",
    "Collections": "sort,reverse(List)void max,min(Collection)E",
    "Arrays": "toString,deepToString(E)String equals,deepEquals(E,E)boolean sort(E)void",
    "System": "currentTimeMillis,nanoTime()long",
    "File": "exists,isFile,isDirectory,mkdir,mkdirs,delete()boolean "
    "getName,getPath,getAbsolutePath,getCanonicalPath()String",
    "Class": "getName,getSimpleName,getCanonicalName()String equals,isAssignableFrom(Class)boolean",
    "Exception Throwable IOException": "getMessage,toString()String getCause()Throwable",
    "AtomicInteger AtomicLong": "get,incrementAndGet,getAndIncrement,decrementAndGet()int",
    "Matcher": "matches,find()boolean start,end()int",
    "ByteBuffer": "position,limit,remaining,capacity()int flip,clear,rewind()void",
    "InputStream Reader BufferedReader Socket Connection": "close()void",
    "OutputStream Writer PrintWriter BufferedWriter": "close,flush()void",
    "ExecutorService": "shutdown,shutdownNow()void",
    "Object": "equals(Object)boolean hashCode()int toString()String",
}
_ENTRY = re.compile(r"(\S+)\((\S*)\)(\S+)")
_CONFUSABLE_WORDS = [
    group.split()
    for group in (
        "min max|first last|start end|starts ends|begin end|left right|lower upper|low high|x y|key value|"
        "width height|row column|read write|add remove|before after|next previous|input output|in out|"
        "source target|old new|open close|enable disable|true false|positive negative|and or|any all|"
        "increment decrement|plus minus|add subtract|multiply divide|encode decode|top bottom|lock unlock|"
        "local remote|millis seconds|int long|float double|ascending descending|trace debug info warn error"
    ).split("|")
]
INTERCHANGEABLE_TYPES = [
    group.split()
    for group in (
        "int long|float double|int double|Integer Long|Float Double|ArrayList LinkedList|byte int|"
        "HashMap LinkedHashMap TreeMap ConcurrentHashMap|HashSet LinkedHashSet TreeSet|"
        "ArrayList CopyOnWriteArrayList|Exception Throwable RuntimeException|IOException Exception|"
        "IllegalArgumentException IllegalStateException"
    ).split("|")
]
"""Types that can often stand for each other."""


_SIGNATURES = {
    owner: [
        Signature(name, tuple(filter(None, parameters.split(","))), result)
        for names, parameters, result in _ENTRY.findall(listed)
        for name in names.split(",")
    ]
    for owners, listed in _TABLE.items()
    for owner in owners.split()
}


def signatures(owner: str) -> list[Signature]:
    """Returns the known methods of a JDK class, given its simple name."""
    return _SIGNATURES.get(owner, [])


def counterparts(name: str) -> list[str]:
    """Returns the name with one subtoken turned into its opposite, such as `getMin` for `getMax`."""
    found = []
    for piece in PIECE.finditer(name):
        written = piece[0]
        cased = str.lower if written.islower() else str.upper if name.isupper() else str.title
        others = (
            o
            for group in _CONFUSABLE_WORDS
            if written.lower() in group
            for o in group
            if o != written.lower()
        )
        found += [name[: piece.start()] + cased(other) + name[piece.end() :] for other in others]
    return found
