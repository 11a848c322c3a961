<!DOCTYPE a [<!ENTITY e "text">]><a>&e;</a>
